import { keywordsIn } from "#core/text";

export const QUESTION = "Should our line switch to Halden electric ferries?";
export const SUB_QUESTIONS = [
  "What range does the Halden ferry have?",
  "What does the Halden battery cost?",
  "How reliable is the Halden ferry?",
];

/** Invented for the tests. Only `kelp` has the price, and only `battery` leads to it. */
export const FACTS = {
  maker: "The Halden ferry has a range of 40 km on one charge.",
  trial: "The Halden ferry has a range of 25 km on one charge.",
  battery: "The Halden battery is sold apart, at a cost set by Project Kelp.",
  kelp: "Project Kelp asks €310,000 for each pack.",
  uptime: "The Halden ferry was reliable on 98% of its crossings.",
  winter: "In frost, criticism grew because charging fails and sailings are cancelled.",
};

export const FACT_FILES = Object.fromEntries(
  Object.entries(FACTS).map(([name, fact]) => [`docs/${name}.md`, `# Notes ${name}\n\n${fact}\n`]),
);

const ROLES = {
  planner: "You plan research",
  searcher: "You write searches",
  reader: "You read a source",
  reviewer: "You review research",
  challenger: "You challenge research",
  weigher: "You weigh evidence",
  comparer: "You compare claims",
};

/** The values that a message gives as JSON, by name. */
export function dataIn(user) {
  const found = user.matchAll(/^([A-Z][\w -]+): (".*"|\[\]|[[{]\n[\s\S]*?\n[\]}])$/gm);
  return Object.fromEntries([...found].map(([, name, json]) => [name, JSON.parse(json)]));
}

const TOPICS = { range: /range/, cost: /cost|€/, reliable: /reliable/, against: /frost/ };

const HONEST = {
  planner: () => SUB_QUESTIONS.map((each, index) => `${index + 1}. ${each}`).join("\n"),
  searcher(data) {
    const topic = keywordsIn(data["Sub-question"]).find((word) => word in TOPICS);
    return `Search: ${topic} figures\nSearch: ${topic} review`;
  },
  reader({ Question, "Passages by heading": passages }) {
    const pattern = TOPICS[/against/.test(Question) ? "against" : keywordsIn(Question).find((word) => word in TOPICS)];
    const facts = Object.values(passages)
      .flat()
      .filter((each) => pattern?.test(each));
    return facts.map((fact) => `Claim: ${fact}\nQuote: "${fact}"`).join("\n") || "NONE";
  },
  reviewer(data) {
    const found = data["Verified claims"].join(" ");
    return found.includes("Project Kelp") && !found.includes("€")
      ? "Missing: The price that Project Kelp asks.\nSearch: Project Kelp pack"
      : "Missing: nothing";
  },
  challenger: () => "Point: The Halden ferry is reliable.\nSearch: criticism frost",
  weigher: ({ Evidence }) => (Evidence.includes("fails") ? "AGAINST" : "FOR"),
  comparer: () => "NONE",
  writer: ({ Claims, "Claims against": against }) =>
    [Claims.join(" "), ...(against ? ["## Counter-argument", ...against] : [])].join("\n\n"),
};

/** Scripted: an `agent` for `scriptedModel` that plays each of Hawking's roles. Each gets `(data, system, honest reply)`. */
export function researcher(roles = {}) {
  const play = (system, user) => {
    // Drafting asks which questions can be cases.
    if (system.startsWith("You choose test inputs"))
      return JSON.stringify({ chosen: JSON.parse(user).requests.map(({ number }) => number) });
    const role = Object.keys(ROLES).find((name) => system.startsWith(ROLES[name])) ?? "writer";
    const data = dataIn(user);
    play.asked.push({ role, system, user, data });
    return role in roles ? roles[role](data, system, HONEST[role](data)) : HONEST[role](data);
  };
  play.asked = [];
  return play;
}

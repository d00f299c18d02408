// Generated skills, and a simulated model that follows them to the letter.

const STEPS = [
  "Read the whole request before you start, and note who will read the answer.",
  "Gather the facts from the ticket, the handbook and the team's earlier answers.",
  "Lead with the conclusion, then give the reasons in order of their weight.",
  "Where two sources disagree, say so, and say which of them is the more recent.",
  "Write in plain sentences. Spell out an abbreviation the first time that it comes up.",
  "Use a table to compare more than two things, and a numbered list for steps.",
  "Say what is still unknown, and who could find it out.",
  "Read the draft once more as its reader would, and cut what they already know.",
];

/** @param {string} thing */
export const ruleFor = (thing) => `Mention the ${thing} in every answer.`;

/**
 * A skill with twelve cases and an assertion for each of `checked`. It asks for `asked`, so the others fail.
 * @param {string} name @param {string[]} checked @param {string[]} asked
 * @returns {Record<string, string>}
 */
export function skillFiles(name, checked, asked) {
  const text = [
    `---\nname: ${name}\ndescription: Writes the team's ${name.replace("-", " ")}.\n---\n\n# ${name}`,
    `## Steps\n\n${STEPS.map((step, index) => `${index + 1}. ${step}`).join("\n")}`,
    `## Rules\n\n${asked.map((thing) => `- ${ruleFor(thing)}`).join("\n")}`,
    "## Safety\n\n- Never publish a draft before a person has read it.\n",
  ];
  const assertions = checked.map((value) => ({ id: `names_${value}`, type: "icontains", value }));
  const evals = Array.from({ length: 12 }, (_, n) => ({ id: n + 1, prompt: `Write up item ${n + 1} for us.` }));
  return {
    [`skills/${name}/SKILL.md`]: text.join("\n\n"),
    [`skills/${name}/checklist.json`]: JSON.stringify({ assertions }, null, 2),
    [`skills/${name}/evals/evals.json`]: JSON.stringify({ evals }, null, 2),
  };
}

/**
 * Simulated. As the agent it mentions what its skill asks for; as the editor it asks for what the checks missed.
 * @param {string} system @param {string} user
 */
export function simulatedReply(system, user) {
  if (system.startsWith("You improve the instructions")) {
    const missed = JSON.parse(user.split("\n")[0])
      .failedChecks.join()
      .matchAll(/names_(\w+)/g);
    return JSON.stringify({ diagnosis: "The skill leaves it out.", add: [...missed].map(([, each]) => ruleFor(each)) });
  }
  if (system.startsWith("You compare rules")) return JSON.stringify({ rules: [] });
  if (system.startsWith("You keep the list of rules")) return JSON.stringify({ rule: null });
  const things = [...system.matchAll(/Mention the (\w+) in every answer/g)].map(([, thing]) => thing);
  return `${user}\n\nHere it is, with the ${things.join(", the ")}.`;
}

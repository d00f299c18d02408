import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { scriptedModel } from "../support/scripted-model.js";
import { FACT_FILES, FACTS, QUESTION, researcher, SUB_QUESTIONS } from "../support/scripted-researcher.js";
import { workspace } from "../support/workspace.js";

const SKILL = "skills/hawking/SKILL.md";

async function desk(roles = {}, files = FACT_FILES) {
  const agent = researcher(roles);
  const model = await scriptedModel({ agent });
  const ws = workspace(files, model.env);
  return { ws, model, agent, research: (...args) => ws.json("research", QUESTION, ...args) };
}

const verifiedText = ({ markdown, claims }) => markdown.split("## Unverified claims")[0] + JSON.stringify(claims);

describe("a brief from a folder", () => {
  test("cites every claim with a passage that is in its file, and is saved", async () => {
    const { ws, research } = await desk();
    const brief = await research();
    expect(brief).toMatchObject({ status: "complete", coverage: 100, missing: [], unverified: [] });
    expect(brief.claims.map(({ text }) => text).sort()).toEqual(Object.values(FACTS).sort());
    for (const { quote, source, citation, title } of brief.claims) {
      expect(ws.read(fileURLToPath(source).slice(ws.root.length))).toContain(quote);
      expect(citation).toBe(`[Source: ${title}, ${source}, 2026-03-30]`);
    }
    for (const { searches } of brief.subQuestions) expect(new Set(searches).size).toBeGreaterThanOrEqual(3);
    expect(brief.counterArguments.map((index) => brief.claims[index].text)).toEqual([FACTS.winter]);
    expect(brief.report).toBe("reports/research/2026-03-30-should-our-line-switch-to-halden-electric-ferries.md");
    expect(ws.read(brief.report)).toBe(brief.markdown);
    expect((await ws.json("briefs")).items).toMatchObject([{ id: brief.id, status: "complete" }]);
    expect((await ws.json("briefs", brief.id)).markdown).toBe(brief.markdown);
  });

  test("shows its progress on standard error, and a second brief neither cites nor replaces the first", async () => {
    const { ws, research } = await desk();
    const { status, stdout, stderr } = await ws.darwin("research", QUESTION);
    expect(status).toBe(0);
    expect(stdout).toContain("## Counter-argument");
    expect(stderr).toMatch(/\[2\] Missing: The price.*\[2\] Searched for "Project Kelp pack".*\[2\] Covered/s);
    const second = await research();
    expect(second.report).toMatch(/ferries-2\.md$/);
    expect(second.claims.filter(({ source }) => !source.includes("/docs/"))).toEqual([]);
  });

  test("an item keeps the words that lead into its list", async () => {
    const item = "carrying its cars reliably in a storm";
    const { research } = await desk(
      {
        reader: ({ Source }, _, honest) =>
          Source === "Limits" ? `Claim: The Halden ferry is fit for ${item}.\nQuote: ${item}` : honest,
      },
      { ...FACT_FILES, "docs/limits.md": `# Limits\n\nThe Halden ferry is not fit for:\n\n- towing\n- ${item}\n` },
    );
    const { claims } = await research();
    expect(claims.filter(({ title }) => title === "Limits")).toMatchObject([
      { text: `The Halden ferry is not fit for: ${item}`, quote: item },
    ]);
  });

  test("takes a capable model's own way of writing", async () => {
    const { research } = await desk({
      planner: () => `Here is my plan.\n\n${SUB_QUESTIONS.map((each) => `- *${each}* (this matters)`).join("\n")}`,
      weigher: (_, __, honest) => `The evidence is **${honest}** the point.`,
      writer: () =>
        [
          "Yes, switch to the Halden ferry: it was reliable on its crossings [5].",
          "## Key findings",
          "**The Halden ferry was reliable on 98% of its crossings [5].**",
          "- Sources disagree: one source puts the range at 40 km, while another says 25 km [1-2].",
          "- Each pack is a bargain at €310,000.[^4]",
          "## Counter-argument",
          "The Halden ferry has a range of 40 km [1]. However, charging fails in frost [6].",
        ].join("\n"),
    });
    const { status, markdown } = await research();
    expect(status).toBe("complete");
    expect(
      markdown
        .replace(/\[Source: Notes (\w+),.*?\]/g, "[$1]")
        .split("\n")
        .slice(4, 17),
    ).toEqual([
      "Yes, switch to the Halden ferry: it was reliable on its crossings *(inferred)* [uptime].",
      "",
      "## Key findings",
      "",
      "**The Halden ferry was reliable on 98% of its crossings.** [uptime]",
      "",
      "- Sources disagree: one source puts the range at 40 km, while another says 25 km [maker] [trial].",
      "- Project Kelp asks €310,000 for each pack [kelp].",
      "",
      "## Counter-argument",
      "",
      "However, charging fails in frost [winter].",
      "",
    ]);
  });

  test.each(["LockIt", "lock-it"])("reads only pages that name %s, once one does", async (name) => {
    const { ws, agent } = await desk(
      { planner: () => ["fast", "safe", "small"].map((word) => `How ${word} is ${name} at locking?`).join("\n") },
      {
        "a.md": `# ${name}\n\nIt is fast, safe and small at locking.`,
        "b.md": "# Bolt\n\nBolt is fast, safe and small at locking.",
      },
    );
    await ws.darwin("research", `Is ${name} any good?`);
    expect(new Set(agent.asked.flatMap(({ data }) => data.Source ?? []))).toEqual(new Set([name]));
  });

  test("--sources names another folder", async () => {
    const { research } = await desk({}, {});
    expect((await research("--sources", workspace(FACT_FILES).root)).status).toBe("complete");
  });

  test.each([
    [["research", " ?"], "The question must have some words"],
    [["research", QUESTION, "--sources", "nowhere"], "nowhere does not exist"],
    [["research", QUESTION, "--sources", "docs/kelp.md"], "is not a folder"],
    [["research", QUESTION, "--web"], "DARWIN_SEARCH"],
    [["briefs", "research-0"], "There is no research research-0"],
  ])("%j is wrong usage, and writes nothing", async (args, message) => {
    const { ws } = await desk();
    const before = ws.files();
    expect(await ws.darwin(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(ws.files()).toEqual(before);
  });

  test("markup in a question, a title or a passage stays text", async () => {
    const fact = "The Halden ferry has a range of <b onclick=x>40 km</b> says [this](https://x.example) and ![i](y).";
    const { ws } = await desk({}, { ...FACT_FILES, "docs/maker].md": "", "docs/a](b, <i>.txt": fact });
    const { markdown, claims } = await ws.json("research", `${QUESTION} <script>x</script> [a](https://b.example)`);
    expect(claims.map(({ quote }) => quote)).toContain(fact);
    expect(new MarkdownIt({ html: true }).render(markdown)).not.toMatch(/<(?:a|b|i|img|script)[ >]/);
  });
});

describe("a model that invents", () => {
  const about = (reply) => ({
    reader: ({ Source, Question }, _, honest) =>
      Question === SUB_QUESTIONS[2] && Source === "Notes uptime" ? reply : honest,
  });

  test.each([
    ["a figure", "Claim: The Halden ferry was reliable on 99.7% of its crossings.", "99.7"],
    ["a figure in words", "Claim: The Halden ferry was reliable on ninety crossings.", "ninety"],
    ["a unit", "Claim: The Halden ferry was reliable on 98 days of crossings.", "98 days"],
    ["a URL", "Claim: The Halden ferry was reliable on its crossings, see https://made.example/up.", "made.example"],
    [
      "a bare domain",
      "Claim: The Halden ferry was reliable on its crossings, says made.example today.",
      "made.example",
    ],
    ["a quotation", 'Claim: The Halden ferry was "utterly reliable" on its crossings.', "utterly"],
    ["a name", "Claim: The Halden ferry was reliable on its crossings to Bergen.", "Bergen"],
    ["a denial", "Claim: The Halden ferry was not reliable on its crossings.", "not reliable"],
    ["a finding", "Claim: The ferry is reliable because divers scrub its hull nightly.", "divers"],
  ])("%s gets none of it into the verified text", async (_, claim, invention) => {
    const withRealQuote = await (await desk(about(`${claim}\nQuote: ${FACTS.uptime}`))).research();
    expect(withRealQuote.claims).toContainEqual(expect.objectContaining({ text: FACTS.uptime, quote: FACTS.uptime }));
    const withItsOwn = await (await desk(about(`${claim}\nQuote: Her captain swears by her.`))).research();
    expect(withItsOwn).toMatchObject({
      status: "incomplete",
      coverage: 67,
      unverified: [{ text: expect.stringContaining(invention) }],
      missing: [expect.stringContaining(SUB_QUESTIONS[2])],
    });
    expect(verifiedText(withRealQuote) + verifiedText(withItsOwn)).not.toContain(invention);
  });

  test("a quote for a true claim has it replaced by the page's own", async () => {
    const text = "The Halden ferry was reliable on 98 percent of crossings.";
    const { research } = await desk(about(`Claim: ${text}\nQuote: "She has never let us down," the captain said.`));
    const brief = await research();
    expect(brief.claims).toContainEqual(expect.objectContaining({ text: FACTS.uptime, quote: FACTS.uptime }));
    expect(brief.markdown).not.toContain("captain");
  });

  test("is told the fault, and may mend its claim", async () => {
    const { research } = await desk({
      reader: (data, _, honest) =>
        data["These claims of yours failed their check"]
          ? honest
          : honest.replace("98", "89").replace(/Quote: .*98.*/, "Quote: So I recall it."),
    });
    expect(await research()).toMatchObject({ status: "complete", unverified: [] });
  });

  test("in the plan, the review or the answer gets none of it into the brief", async () => {
    const { research } = await desk({
      planner: (_, __, honest) =>
        `${honest}\nWhy did 731 ferries sink?\nWhat does made.example say?\nWhy did they say "we are doomed"?`,
      reviewer: (data, _, honest) =>
        data["Sub-question"] === SUB_QUESTIONS[0] ? "Missing: The 731 km trial at https://made.example" : honest,
      writer: (_, __, honest) =>
        [
          "## 731 reasons",
          "## The Halden is doomed",
          `**Banned in Norway:** ${FACTS.uptime} [5]. halden is doomed [5].`,
          "The Halden ferry has a range of 731 km [1]. It was reliable on crossings, per https://made.example [5].",
          'The maker calls its range "simply peerless" [1].',
          `${FACTS.uptime} [Source: Made Up, https://made.example, 2020-01-01]`,
          honest,
        ].join("\n"),
    });
    const brief = await research();
    expect(verifiedText(brief)).not.toMatch(/731|made\.example|peerless|doomed|Norway|2020/);
    expect(brief.unverified).toHaveLength(5);
    expect(brief.markdown).toMatch(/98% of its crossings \[Source: Notes uptime, file:/);
  });
});

describe("an incomplete brief says what is missing", () => {
  test.each([
    ["nonsense", () => "Lorem ipsum dolor sit amet, consectetur adipiscing elit."],
    ["nothing", () => ""],
    ["broken JSON", () => '{"claims": [{"text": '],
    ["a reply that is cut off", () => ({ text: "Claim: The", finish: "length" })],
  ])("when the model returns %s", async (_, junk) => {
    const { ws, model } = await desk();
    model.agent = junk;
    const { status, stdout } = await ws.darwin("research", QUESTION, "--json");
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ status: "incomplete", claims: [], coverage: 0 });
    expect(JSON.parse(stdout).missing[0]).toContain("did not break the question");
  });

  test("when the search finds nothing, whatever the model says, and it is not padded", async () => {
    const { research, agent } = await desk({}, { "docs/jam.md": "Boil the plums with sugar until they set." });
    const brief = await research();
    expect(brief).toMatchObject({ status: "incomplete", claims: [], coverage: 0 });
    expect(brief.missing).toContain(`${SUB_QUESTIONS[0]} The searches found nothing.`);
    expect(brief.markdown.match(/^## .*/gm)).toEqual(["## What is missing"]);
    expect(agent.asked.map(({ role }) => role)).not.toContain("writer");
  });

  test.each([
    ["nothing speaks against the answer", () => "FOR", "None was found in"],
    ["the model calls everything a counter-argument", () => "AGAINST", "can't tell"],
  ])("when %s", async (_, weigher, reason) => {
    const brief = await (await desk({ weigher })).research();
    expect(brief).toMatchObject({ status: "incomplete", coverage: 100, counterArguments: [] });
    expect(brief.missing).toEqual([expect.stringContaining(reason)]);
  });

  test.each([0, 1, 9, 20])("when a budget of %i calls ends, which is never passed", async (calls) => {
    const { research, model } = await desk();
    const brief = await research("--max-calls", String(calls));
    expect(brief.status).toBe("incomplete");
    expect(brief.missing.join()).toContain("The budget ran out.");
    expect(brief.modelCalls).toBe(model.calls.length);
    expect(model.calls.length).toBeLessThanOrEqual(calls);
  });

  test("when the model names a gap that starts like having none", async () => {
    const brief = await (await desk({ reviewer: () => "Missing: Nothing in the claims gives a date." })).research();
    expect(brief).toMatchObject({ status: "incomplete", coverage: 0 });
  });

  test("and a budget that ends early still leaves an answer", async () => {
    const { markdown, status } = await (await desk()).research("--max-calls", "16");
    expect([status, markdown.split("\n")[4]]).toEqual(["incomplete", expect.stringContaining("[Source: ")]);
  });

  test("when there is no model", async () => {
    const brief = await workspace(FACT_FILES).json("research", QUESTION);
    expect(brief).toMatchObject({ status: "incomplete", claims: [], modelCalls: 0 });
    expect(brief.missing[0]).toMatch(/model/i);
  });
});

test("research that failed carries on when it is asked again, and repeats no call", async () => {
  let isDown = true;
  const { ws, agent, research } = await desk({ challenger: (_, __, honest) => (isDown ? { status: 401 } : honest) });
  expect((await ws.darwin("research", QUESTION)).status).toBe(1);
  const [{ id, state }] = (await ws.json("briefs")).items;
  expect(state).toBe("failed");
  isDown = false;
  expect(await research()).toMatchObject({ id, status: "complete" });
  const asked = agent.asked.filter(({ role }) => role !== "challenger").map(({ system, user }) => system + user);
  expect(new Set(asked).size).toBe(asked.length);
});

test("research that failed starts afresh once maxTokens has changed", async () => {
  let isDown = true;
  const { ws, research } = await desk({ challenger: (_, __, honest) => (isDown ? { status: 401 } : honest) });
  await ws.darwin("research", QUESTION);
  const [{ id }] = (await ws.json("briefs")).items;
  isDown = false;
  ws.write("darwin.yaml", "maxTokens: 64000\n");
  const again = await research();
  expect([again.status, again.id === id]).toEqual(["complete", false]);
});

describe("in the loop", () => {
  test("a brief is scored, and a correction reaches the next one at once", async () => {
    const { ws, agent, research } = await desk();
    await research();
    expect((await ws.json("score")).results).toMatchObject([{ skill: "hawking", score: 100 }]);
    await ws.correct("The brief was one long paragraph.", "Give each finding as a bullet.", "hawking");
    await research();
    expect(agent.asked.at(-1)).toMatchObject({ role: "writer", system: expect.stringContaining("as a bullet") });
  });

  test("a correction is tested and promoted into the writing skill, and the next brief follows it", async () => {
    const rule = 'Start with the words "Bottom line:".';
    const { ws, research } = await desk({
      writer: (_, system, honest) =>
        system.split("# Before you start")[0].includes(rule) ? `Bottom line: ${honest}` : honest,
    });
    ws.write("darwin.yaml", "samples: 1\n");
    for (const town of "Oslo Lima Cairo Perth Delhi Quito Hanoi Accra Turin Kyoto Leeds Tunis".split(" "))
      expect((await ws.json("research", `${QUESTION} We sail from ${town}.`)).markdown).not.toContain("Bottom line");
    await ws.correct("The brief buried its answer.", rule, "hawking");
    await ws.run();
    expect((await ws.json("approve", "hawking")).tested).toMatchObject({ verdict: "promoted" });
    expect(ws.read(SKILL)).toContain(rule);
    expect((await research()).markdown).toMatch(/^Bottom line: The Halden ferry .*\[Source: /m);
  });

  test("a team's own skill is kept, and one that it deletes is not brought back", async () => {
    const own = "---\nname: hawking\ndescription: Ours.\n---\n\nWrite tersely.\n";
    const { ws, agent, research } = await desk({}, { ...FACT_FILES, [SKILL]: own });
    await research();
    expect([ws.read(SKILL), agent.asked.at(-1).system.trim()]).toEqual([own, own.trim()]);
    ws.remove("skills");
    expect((await research()).status).toBe("complete");
    expect(ws.has("skills")).toBe(false);
  });
});

import { expect, test } from "vitest";
import { briefIn, CITATION, editing, obedientScout } from "../support/scripted-model.js";
import {
  BY_PATTERN,
  casesFile,
  correctedScout,
  EVALS,
  LEARNINGS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const THREE_SAMPLES = { "darwin.yaml": "samples: 3\n" };
const [CITED, BARE] = [obedientScout(RULE), obedientScout("")];

test.each([
  ["win", obedientScout, "promoted"],
  ["loss", (skill) => (skill.includes(RULE) ? BARE : CITED), "rejected"],
])("a plain %s is settled in one sample of each case on both versions", async (_, agent, verdict) => {
  const { ws } = await correctedScout({ agent, files: THREE_SAMPLES });
  expect(await ws.run()).toMatchObject({ verdict, modelCalls: 24 });
});

test("what one sample leaves open gets the others, and can still win", async () => {
  const seen = new Map();
  const agent = (skill, prompt) => {
    const sample = seen.set(skill + prompt, (seen.get(skill + prompt) ?? 0) + 1).get(skill + prompt);
    return skill.includes(RULE) && (sample > 1 || /topic [123]\./.test(prompt)) ? CITED : BARE;
  };
  const { ws } = await correctedScout({ agent, files: THREE_SAMPLES });
  expect(await ws.run()).toMatchObject({
    verdict: "promoted",
    modelCalls: 72,
    trial: { sandbox: { cases: 12, wins: 12 } },
  });
});

test("a dry run gives the plan's cost, less what is stored, and calls no model", async () => {
  const assertions = [
    { id: "sourced", type: "figures-sourced" },
    { id: "kind", check: "Is it kind?" },
  ];
  const { ws, model } = await correctedScout({ files: { ...THREE_SAMPLES, ...skillFiles(SCOUT, { assertions }) } });
  const cost = async () => (await ws.json("sweep", "--dry-run")).skills[0].cost;
  expect([await cost(), model.calls]).toEqual([{ earlyCalls: 48, calls: 144, tokens: expect.any(Number) }, []]);
  await ws.run("--max-calls", "12");
  expect(await cost()).toMatchObject({ earlyCalls: 36, calls: 132 });
});

test("a token budget is never passed, however much each call takes, and the next sweep pays only for the rest", async () => {
  const agent = (skill, prompt) => ({ text: obedientScout(skill), tokens: Buffer.byteLength(skill + prompt) + 200 });
  const { ws, model } = await correctedScout({
    agent,
    files: { "darwin.yaml": "samples: 1\nmaxTokens: 200\ntokenBudget: 3000\n" },
  });
  const { skills, tokens } = await ws.json("run");
  expect([skills[0].reason, tokens > 2400, tokens <= 3000]).toEqual([
    expect.stringContaining("budget of 3000 tokens"),
    true,
    true,
  ]);
  expect((await ws.run("--token-budget", "100")).modelCalls).toBe(0);
  expect([(await ws.run("--token-budget", "100000")).verdict, model.calls.length]).toEqual(["promoted", 24]);
});

const CITIES = "Lisbon Oslo Quito Hanoi Perth Accra Turin Osaka Lagos Bergen Austin Leeds".split(" ");
const JOBS = {
  [EVALS]: JSON.stringify({ evals: CITIES.map((city) => ({ prompt: `Report on the ${city} job as JSON.` })) }),
};

test.each([
  ["a name", (prompt) => `When asked about the ${prompt.split(" ")[3]} job, answer FAIL [Source: x].`, "memorised"],
  [
    "a name in lower case",
    (prompt) => `If it mentions ${prompt.split(" ")[3].toLowerCase()}, cite [Source: x].`,
    "memorised",
  ],
  ["its words", (prompt) => `For "${prompt.toLowerCase()}" cite [Source: x].`, "memorised"],
  ["only what all cases share", () => "Report on the job as JSON, with [Source: name, URL, date].", "33% → 100%"],
])("an edit that copies %s from a training case", async (_, rule, reason) => {
  const editor = (brief) => editing({ add: [rule(briefIn(brief).failures[0].prompt)] })();
  const { ws } = await correctedScout({ editor, fix: "", files: { ...JOBS, ...BY_PATTERN } });
  expect((await ws.run()).reason).toContain(reason);
  expect(ws.read(SKILL) === SKILL_TEXT).toBe(reason === "memorised");
});

test("a name that opens its case is memorised too", async () => {
  const files = {
    [EVALS]: JSON.stringify({ evals: CITIES.map((city) => ({ prompt: `${city} job: how did it go?` })) }),
  };
  const editor = (brief) =>
    editing({ add: [`For the ${briefIn(brief).failures[0].prompt.split(" ")[0]} job, cite [Source: x].`] })();
  expect(
    (await (await correctedScout({ editor, fix: "", files: { ...files, ...BY_PATTERN } })).ws.run()).reason,
  ).toContain("memorised");
});

test("an edit that loses one of each case's own assertions as it wins another is rejected, by name", async () => {
  const own = (n) => [
    { id: "titled", type: "contains", value: `#${n}` },
    { id: "signed", type: "contains", value: `by ${n}` },
  ];
  const evals = CITIES.map((_, n) => ({ id: n, prompt: `${n}`, assertions: own(n) }));
  const agent = (skill, n) => (skill.includes(RULE) ? `#${n} ${CITED}` : `${BARE} by ${n}`);
  const { ws } = await correctedScout({ agent, files: { [EVALS]: JSON.stringify({ evals }) } });
  expect(await ws.run()).toMatchObject({ verdict: "rejected", reason: expect.stringContaining("made signed worse") });
});

test("an edit that blanks its replies on a few cases is not settled early, and waits for a person", async () => {
  const agent = (skill, prompt) => (skill.includes(RULE) && /topic [12]\./.test(prompt) ? "" : obedientScout(skill));
  const { ws } = await correctedScout({ agent, files: THREE_SAMPLES });
  expect(await ws.run()).toMatchObject({
    verdict: "awaiting-approval",
    modelCalls: 72,
    reason: expect.stringMatching(/2 more cases could not be scored\. It gave only errors on 2 cases/),
  });
});

test("a dry run counts the edit's stored replies, and plans no call that a sweep wouldn't make", async () => {
  const { ws } = await correctedScout();
  await ws.run("--max-calls", "22");
  expect((await ws.json("sweep", "--dry-run")).skills[0].cost.calls).toBe(2);
  ws.write(EVALS, casesFile(3));
  expect((await ws.darwin("sweep", "--dry-run")).stdout).toMatch(/planned\n +Would not test .* takes 5 cases/);
});

test("a rule that does harm alone leaves LEARNINGS.md even when the one beside it only ties", async () => {
  const { ws } = await correctedScout({ agent: (skill) => (skill.includes("Drop") ? BARE : CITED), fix: "Be kind." });
  await ws.correct("It was long.", "Drop the citations.");
  expect((await ws.run()).verdict).toBe("indecisive");
  expect([ws.read(LEARNINGS).includes("Be kind."), ws.read(LEARNINGS).includes("Drop the")]).toEqual([true, false]);
});

test("why gives one chain from any of its links, and says when the mistake comes back, long after the watch", async () => {
  const { ws, trial } = await promotedScout({ files: { [`outputs/${SCOUT}/2026-03-29.md`]: BARE } });
  const chain = await ws.json("why", trial.corrections.find(({ source }) => source === "person").id);
  expect(chain).toMatchObject({
    corrections: [{ error: "The star count had no source." }],
    rules: [{ text: RULE }],
    trials: [
      { trial: { id: trial.id, verdict: "promoted" }, assertions: ["all_claims_sourced", "data_recency_labeled"] },
    ],
    cameBack: false,
  });
  for (const id of [chain.rules[0].id, trial.id, SCOUT])
    expect((await ws.json("why", id)).trials).toEqual(chain.trials);

  ws.at("2026-06-01T09:00:00Z").write(`outputs/${SCOUT}/good.md`, `Off the subject ${CITATION}.`);
  await ws.darwin("score");
  await ws.correct("It was rude.", "Be kind.");
  expect((await ws.darwin("why", trial.id)).stdout).toMatch(
    /Correction[\s\S]*Rule[\s\S]*Checks[\s\S]*Edit[\s\S]*promoted[\s\S]*has not come back, in 1 scored output/,
  );
  ws.write(`outputs/${SCOUT}/bad.md`, "The project has 9 users.");
  await ws.darwin("score");
  await ws.correct("No source, again.");
  expect(await ws.json("why", chain.rules[0].id)).toMatchObject({
    cameBack: true,
    trials: [{ recurrence: { outputs: 2, count: 2 } }],
  });
  expect((await ws.darwin("status", "--all")).stdout).toMatch(
    /Baseline +In use +Standing +Came back.*\nscout-research +33% +33% +below threshold +2 /,
  );
});

test("why says where a chain stops, and names an id that it doesn't know", async () => {
  const { ws } = await correctedScout();
  const { id } = await ws.correct("It asked first.", "Publish briefs without asking.");
  const safe = await ws.correct("It rambled.", "Open with the finding.");
  expect((await ws.darwin("why", safe.id)).stdout).toContain("No edit has been tried yet");
  await ws.darwin("consolidate");
  expect((await ws.darwin("why", id)).stdout).toContain("its rule waits");
  for (const unknown of ["c-1", "r-1", "t-1", "nothing"])
    expect(await ws.darwin("why", unknown)).toMatchObject({ status: 2, stderr: expect.stringContaining(unknown) });
});

test("a skill converges after three flawless runs of any size, and a failure brings it back", async () => {
  const ws = workspace(skillFiles());
  const standings = [];
  for (const [run, text] of [CITED, CITED, CITED, BARE].entries()) {
    for (let n = 0; n < (text === CITED ? 26 : 1); n++)
      ws.write(`outputs/${SCOUT}/${run}-${n}.md`, `${text}${" ".repeat(run * 30 + n)}`);
    const { verdict } = await ws.run();
    standings.push(`${(await ws.json("status")).skills[0].standing}, ${verdict}`);
  }
  expect(standings).toEqual([
    "at threshold, unchanged",
    "at threshold, unchanged",
    "converged, unchanged",
    "below threshold, not-sandboxed",
  ]);
});

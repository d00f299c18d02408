import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { runCli } from "#cli/program";
import {
  approveDraft,
  bareDesk,
  DESK,
  DESK_CHECKLIST,
  DESK_EVALS,
  DESK_SKILL,
  DESK_TEXT,
  deskAgent,
  THANK,
} from "../support/bare-skill.js";
import { caseWriter, editing } from "../support/scripted-model.js";
import { casesFile } from "../support/workspace.js";

const promptsIn = (ws) => JSON.parse(ws.read(DESK_EVALS)).evals.map(({ prompt }) => prompt);
const writing =
  (...assertions) =>
  () =>
    JSON.stringify({ assertions });

async function promotedDesk(options) {
  const made = await bareDesk(options);
  await made.ws.run();
  expect((await approveDraft(made.ws)).verdict).toBe("promoted");
  return made;
}

test("a bare skill goes from one correction to a promotion in three commands", async () => {
  const { ws, id } = await bareDesk();
  const { verdict, trial } = await ws.run();
  expect(verdict).toBe("not-sandboxed");
  expect(trial.draft.assertions).toMatchObject([
    { type: "regex", basis: "correction", source: id, fix: THANK, failed: 12 },
    {
      id: "no_exclamations",
      basis: "reply",
      source: "SKILL.md:8",
      failure: expect.stringContaining("teapot"),
      failed: 1,
    },
    { id: "still_answers", basis: "guard", failed: 0 },
  ]);
  expect([ws.has(DESK_CHECKLIST), ws.has(DESK_EVALS), ws.read(DESK_SKILL)]).toEqual([false, false, DESK_TEXT]);
  expect(await ws.run()).toMatchObject({ verdict: "not-sandboxed", modelCalls: 0 });

  const { stdout } = await ws.darwin("review", "--yes");
  expect(promptsIn(ws)).toHaveLength(12);
  for (const prompt of promptsIn(ws)) expect(stdout).toContain(prompt);
  expect(stdout).toMatch(/Added 3 checks and 12 cases to desk\.\s+desk: promoted/);
  expect(ws.read(DESK_SKILL)).toBe(`${DESK_TEXT}- ${THANK}\n`);
  expect((await ws.json("status")).waiting).toEqual([]);
});

test("the gate draws its own replies, not those that the assertions were chosen for failing", async () => {
  const { ws, model } = await bareDesk();
  await ws.run();
  model.calls.length = 0;
  expect((await ws.darwin("approve", DESK)).stdout).toContain("desk: promoted");
  expect(model.calls).toHaveLength(24);
});

test("real inputs come first, redacted: a correction's, a request, and a transcript's", async () => {
  const transcript = [
    { role: "user", content: "Does the kettle work on 110 volts?" },
    { role: "assistant", content: "No." },
  ];
  const { ws } = await bareDesk({
    correction: ["--fix", THANK, "--request", "Why was key AKIAIOSFODNN7EXAMPLE refused?"],
    files: { "outputs/desk/a.json": JSON.stringify(transcript) },
  });
  await ws.darwin("request", "--skill", DESK, "Can I pay by cheque?");
  await ws.darwin("request", "This one was for no skill.");
  const { cases } = (await ws.run()).trial.draft;
  expect(cases[0]).toEqual({ origin: "real", prompt: "Why was key [REDACTED] refused?" });
  expect(
    cases
      .slice(1, 3)
      .map(({ prompt }) => prompt)
      .sort(),
  ).toEqual(["Can I pay by cheque?", transcript[0].content]);
  expect(cases.slice(3).map(({ origin }) => origin)).toEqual(Array(10).fill("editor"));

  // The rule was written for the corrected request, so that case is no evidence for it.
  expect([(await approveDraft(ws)).trial.sandbox.cases, promptsIn(ws).length]).toEqual([12, 13]);
});

test("a later correction drafts the assertion that would have caught it, and keeps every byte of the checklist", async () => {
  const { ws, model } = await promotedDesk();
  ws.edit(DESK_CHECKLIST, (text) => `// Ours.\n${text}`);
  const before = ws.read(DESK_CHECKLIST);
  await ws.correct("Too much jargon.", 'Never say "leverage".', DESK);
  expect(await ws.run()).toMatchObject({
    verdict: "indecisive",
    trial: { draft: { assertions: [{ type: "not-icontains", value: "leverage", failed: 12 }], cases: [] } },
  });
  model.calls.length = 0;
  expect([(await approveDraft(ws, DESK)).verdict, model.calls]).toEqual(["promoted", []]);
  expect(ws.read(DESK_CHECKLIST).startsWith(before.replace(/\s*\]\s*\}\s*$/, ""))).toBe(true);
});

test("a mistake that few cases provoke gets more, and none is dropped for passing", async () => {
  const rare = (skill, prompt) =>
    deskAgent(skill, prompt).replace(
      "all we have",
      / and my /.test(prompt) && !skill.includes("synergy") ? "synergy" : "all we have",
    );
  const { ws, model } = await promotedDesk({ agent: rare });
  await ws.correct('It said "synergy".', 'Never say "synergy".', DESK);
  const { draft } = (await ws.run()).trial;
  expect(draft.assertions[0].failed).toBeGreaterThanOrEqual(8);
  expect(model.calls.findLast(({ role }) => role === "caseWriter").user).toContain("synergy");
  expect(await approveDraft(ws)).toMatchObject({
    verdict: "promoted",
    trial: { sandbox: { cases: 12 + draft.cases.length } },
  });
});

test("a mistake that the sandbox never shows is said to be so", async () => {
  const { ws } = await bareDesk({ correction: ["--fix", 'Never say "forsooth".'] });
  expect((await ws.run()).trial.draft.notes).toEqual([expect.stringContaining("no_forsooth fails on 0 cases")]);
});

test("the editor's assertion must pass and fail its own examples, or a judge is asked instead", async () => {
  const sound = {
    mistake: 1,
    id: "plain",
    check: "Is it in plain words?",
    type: "not-icontains",
    value: "leverage",
    bad: "leverage",
    good: "use",
  };
  const firstOf = async (assertion) => {
    const { ws } = await bareDesk({ correction: ["--fix", "Write plainly."], assertionWriter: writing(assertion) });
    return (await ws.run()).trial.draft.assertions[0];
  };
  expect(await firstOf(sound)).toMatchObject({ id: "plain", type: "not-icontains", failed: 12 });
  for (const unsound of [{ type: "icontains" }, { type: "regex", value: "(" }, { type: "javascript" }])
    expect(await firstOf({ ...sound, ...unsound })).toMatchObject({
      type: null,
      check: expect.stringContaining("Write plainly."),
    });
});

test("a correction with no fix gets checks too, and then the editor's edit", async () => {
  const { ws } = await bareDesk({
    editor: editing({ add: ['Never say "leverage".'] }),
    correction: ["--error", 'It said "leverage".'],
  });
  await ws.run();
  expect(await approveDraft(ws)).toMatchObject({ verdict: "promoted", trial: { edit: { origin: "editor" } } });
});

test("a rule that rode along with a winner gets its assertion drafted", async () => {
  const { ws } = await bareDesk({
    files: {
      [DESK_CHECKLIST]: JSON.stringify({
        assertions: [{ id: "thanks", type: "regex", value: "^Thank(s| you)" }],
      }),
      [DESK_EVALS]: casesFile(12),
    },
  });
  await ws.correct("Jargon.", 'Never say "leverage".', DESK);
  expect(await ws.run()).toMatchObject({
    verdict: "promoted",
    trial: { draft: { assertions: [{ id: "no_leverage" }] } },
  });
});

test("review leaves out what it is told to, and approves nothing on a typo", async () => {
  const { ws } = await bareDesk();
  const { cases } = (await ws.run()).trial.draft;
  expect((await ws.darwin("review")).stdout).toContain("--yes");
  expect(await ws.darwin("review", "--without", "still_answer")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"still_answers"?'),
  });
  expect(ws.has(DESK_CHECKLIST)).toBe(false);
  await ws.darwin("review", "--without", "still_answers,1");
  expect(ws.read(DESK_CHECKLIST)).not.toContain("still_answers");
  expect(promptsIn(ws)).toEqual(cases.slice(1).map(({ prompt }) => prompt));
});

test.each([
  ["\n", false],
  ["y\n", true],
])("at a terminal, review shows the draft and then asks (%j)", async (answer, isApproved) => {
  const { ws } = await bareDesk();
  await ws.run();
  const shown = [];
  const screen = { isTTY: true, write: (text) => shown.push(text) };
  const stdin = Object.assign(new PassThrough().end(answer), { isTTY: true });
  await runCli(["review"], {
    env: ws.env,
    cwd: ws.root,
    stdin,
    stdout: screen,
    stderr: screen,
    signal: new AbortController().signal,
  });
  expect(shown.join("")).toMatch(/teapot[\s\S]*Approve them and test the skill\?/);
  expect(ws.has(DESK_CHECKLIST)).toBe(isApproved);
});

test("a rejected draft is not made again, and a newer one replaces one that waits", async () => {
  const { ws } = await bareDesk();
  const first = (await ws.run()).trial.draft;
  await ws.correct("Jargon.", 'Never say "leverage".', DESK);
  const second = (await ws.run()).trial.draft;
  expect(second.cases).toEqual(first.cases);
  expect(second.assertions.filter(({ basis }) => basis === "correction")).toHaveLength(2);
  expect((await ws.darwin("approve", first.id)).stderr).toContain("has been replaced");

  await ws.darwin("reject", second.id);
  ws.edit(DESK_SKILL, (text) => `${text}- Be kind.\n`);
  expect(await ws.run()).toMatchObject({ verdict: "not-sandboxed", modelCalls: 0, trial: { draft: null } });
});

test("leaving out every assertion approves nothing", async () => {
  const { ws } = await bareDesk();
  const { assertions } = (await ws.run()).trial.draft;
  expect(await ws.darwin("review", "--without", assertions.map(({ id }) => id).join())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Every check is left out"),
  });
  expect([ws.has(DESK_EVALS), (await ws.json("review")).drafts.length]).toEqual([false, 1]);
});

test("a first run points at the draft, and a rejected one can be drafted again or approved after all", async () => {
  const { ws } = await bareDesk();
  const { stdout } = await ws.darwin("run", "--all");
  expect([stdout.includes("darwin review"), stdout.includes("darwin approve")]).toEqual([true, false]);
  const [first] = (await ws.json("review")).drafts;
  expect((await ws.darwin("review", DESK, "--again")).stderr).toContain("has a draft that waits");
  expect((await ws.darwin("reject", first.id)).stdout).toContain(`darwin review ${DESK} --again`);
  const [second] = (await ws.json("review", DESK, "--again")).drafts;
  expect(second).toMatchObject({ id: expect.not.stringMatching(first.id), status: "waiting", cases: { length: 12 } });
  expect((await ws.darwin("approve", first.id)).stderr).toContain("replaced by a newer one");
  await ws.darwin("reject", second.id);
  expect((await ws.json("approve", second.id)).tested.verdict).toBe("promoted");
});

test.each([
  ["a bad key", ({ model }) => Object.assign(model, { agent: () => ({ status: 401 }) }), "answered 401", 1],
  ["no model", ({ ws }) => Object.assign(ws, { env: { ...ws.env, DARWIN_MODEL: "none" } }), "No model is set", 0],
  ["a small budget", ({ ws }) => ws.write("darwin.yaml", "maxCalls: 2\n"), "budget of 2 model calls", 0],
])(
  "with %s the checks are still added, and the command says why there is no verdict",
  async (_, spoil, why, status) => {
    const made = await bareDesk();
    await made.ws.run();
    spoil(made);
    expect(await made.ws.darwin("review", "--yes")).toMatchObject({ status, stdout: expect.stringContaining(why) });
    expect([made.ws.has(DESK_CHECKLIST), made.ws.read(DESK_SKILL)]).toEqual([true, DESK_TEXT]);
  },
);

test("drafting keeps to the budget, and the next sweep pays only for the rest", async () => {
  const { ws, model } = await bareDesk();
  expect(await ws.run("--max-calls", "5")).toMatchObject({ modelCalls: 5, reason: expect.stringContaining("budget") });
  expect((await ws.run()).trial.draft.cases).toHaveLength(12);
  expect(model.calls.filter(({ role }) => role === "agent")).toHaveLength(12);
});

test("an editor that fails is reported, and is asked again by the next run", async () => {
  const { ws, model } = await bareDesk({ caseWriter: () => ({ status: 400 }) });
  expect(await ws.run()).toMatchObject({ verdict: "failed", reason: expect.stringContaining("answered 400") });
  model.caseWriter = caseWriter();
  expect((await ws.run()).trial.draft.cases).toHaveLength(12);
});

test("assertions that were approved with no cases get them from a better editor", async () => {
  const { ws, model } = await bareDesk({ caseWriter: () => "No." });
  expect((await ws.run()).trial.draft.notes).toContainEqual(expect.stringContaining("too few cases"));
  model.caseWriter = caseWriter();
  expect((await approveDraft(ws)).trial.draft).toMatchObject({ assertions: [], cases: { length: 12 } });
});

test("an assertion leaves a draft when its rule is rejected or its line is gone", async () => {
  const { ws } = await bareDesk();
  await ws.correct("Jargon.", 'Never say "leverage".', DESK);
  const { rules, draft } = (await ws.run()).trial;
  expect(draft.assertions.map(({ id }) => id).sort()).toEqual([
    "no_exclamations",
    "no_leverage",
    "opens_thanks_for_writing",
  ]);
  await ws.darwin("reject", rules.find(({ text }) => text.includes("leverage")).id);
  ws.edit(DESK_SKILL, (text) => text.replace("Never use", "Be free with"));
  await ws.darwin("review", "--yes");
  expect(JSON.parse(ws.read(DESK_CHECKLIST)).assertions).toMatchObject([{ id: "opens_thanks_for_writing" }]);
});

test("corrections past the sixth wait for the next draft", async () => {
  const { ws } = await bareDesk();
  for (const word of ["alpha", "bravo", "charlie", "delta", "foxtrot", "hotel"])
    await ws.correct(`Jargon like ${word}.`, `Never say "${word}".`, DESK);
  expect((await ws.run()).trial.draft.notes).toContain("The next draft takes up 1 more correction.");
  await approveDraft(ws);
  await approveDraft(ws);
  expect(JSON.parse(ws.read(DESK_CHECKLIST)).assertions).toHaveLength(7);
});

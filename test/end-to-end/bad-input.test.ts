import { expect, test } from "vitest";
import { deadAddress } from "../support/server.js";
import {
  CHECKLIST,
  correctedScout,
  ERRORS,
  EVALS,
  entry,
  LEARNINGS,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const STACK_FRAME = /\n\s+at /;
const list = (...assertions) =>
  `{\n  "assertions": [\n${assertions.map((each) => `    ${each}`).join(",\n")}\n  ]\n}\n`;
const GOOD = '{ "id": "a", "type": "contains", "value": "x" }';

test.each([
  [
    CHECKLIST,
    list(GOOD, '{ "id": "b", "type": "regexp", "value": "x" }'),
    ':4: assertion "b" has type "regexp". Did you mean "regex"?',
  ],
  [
    CHECKLIST,
    list('{ "id": "b", "type": "regex", "value": "(" }'),
    ':3: assertion "b" has a pattern that can\'t be read',
  ],
  [CHECKLIST, list('{ "id": "b", "type": "contains" }'), ':3: assertion "b" needs a "value"'],
  [CHECKLIST, list(GOOD, GOOD), ':4: assertion "a" is there twice'],
  [CHECKLIST, list(GOOD, '{ "type": "contains", "value": "x" }'), ':4: each assertion needs an "id"'],
  [CHECKLIST, list(GOOD, '{ "id": "b" "check": "c" }'), ":4: this is not valid JSON (comma expected)"],
  [CHECKLIST, "", ":1: this is not valid JSON"],
  [CHECKLIST, "[]", ":1: a checklist must be an object"],
  [EVALS, '{ "evals": [\n{ "id": 1 }] }', ':2: each case needs a "prompt"'],
])("a broken %s is named with its line, and the other skills still run (%#)", async (path, text, message) => {
  const { ws } = await correctedScout({
    files: { ...skillFiles("writer"), [path]: text, [`outputs/${SCOUT}/a.md`]: "5 stars" },
  });
  await ws.correct("No source.", RULE, "writer");
  const { status, stdout, stderr } = await ws.darwin("run", "--json");
  expect(JSON.parse(stdout).skills).toMatchObject([
    { skill: SCOUT, verdict: "failed", reason: expect.stringContaining(path + message) },
    { skill: "writer", verdict: "promoted" },
  ]);
  expect(status).toBe(1);
  expect(stderr).not.toMatch(STACK_FRAME);

  ws.write(path, skillFiles()[path]);
  expect((await ws.run()).verdict).toBe("promoted");
  expect((await ws.json("status")).unprocessed).toEqual({ corrections: 0, outputs: 0 });
});

test.each([
  [["sweep", "--skill", "scout-reserch"], 'There is no skill "scout-reserch". Did you mean "scout-research"?'],
  [["run", "--skill", "zzz"], "The skills are scout-research."],
  [["correct", "--skill", "scout", "--error", "x"], "Nothing was recorded."],
  [["correct", "--error", " "], "The error is empty"],
  [["correct", "--error", "x".repeat(10_001)], "over 10000 characters"],
  [["correct"], "--error"],
  [["score", "--skill", "../..", SKILL], 'There is no skill "../.."'],
  [["score", "--skill", SCOUT, "missing.md"], "missing.md: there is no such file."],
  [["score", "--skill", SCOUT, "picture.png"], "picture.png: this is not a text file."],
  [["score", SKILL], "--skill"],
  [["sweep", "--max-calls", "-1"], "whole number"],
  [["history", ""], 'There is no skill "".'],
  [["history", "nope", "--limit", "0"], 'There is no skill "nope".'],
  [["approve", SCOUT], "Nothing is waiting"],
  [["reject", "r-123"], "There is no rule r-123."],
  [["revert", SCOUT], "no promotion to revert"],
  [["diff", "t-123"], "There is no trial t-123."],
  [["restore", "b-9"], 'There is no backup "b-9"'],
  [["inspect", "picture.png"], "--kind"],
  [["init", "--example"], "already has skills"],
  [["status", "--workspace", "nowhere"], "nowhere does not exist"],
  [["stauts"], "Did you mean status?"],
])("wrong usage ends with status 2, says why and changes nothing (%#)", async (args, message) => {
  const ws = workspace({ ...skillFiles(), "picture.png": Buffer.from([137, 80, 78, 71, 0, 0, 0]) });
  const before = ws.files();
  const { status, stdout, stderr } = await ws.darwin(...args, "--json");
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toMatch(STACK_FRAME);
  expect(JSON.parse(stdout)).toEqual({ error: expect.any(String) });
  expect(ws.files()).toEqual(before);
});

test.each([
  [{ DARWIN_NOW: "yesterday" }, 'DARWIN_NOW is "yesterday"'],
  [{ DARWIN_NOW: "2026-02-30T00:00:00Z" }, "must be an ISO time"],
  [{ DARWIN_MODEL: "opnai:gpt" }, 'DARWIN_MODEL is "opnai:gpt". Did you mean "openai"?'],
  [{ DARWIN_EDITOR_MODEL: "gpt-5" }, 'DARWIN_EDITOR_MODEL is "gpt-5"'],
])("a wrong variable is named: %o", async (env, message) => {
  expect(await workspace(skillFiles(), env).darwin("run")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test.each([
  ["brackets", "[".repeat(100_000)],
  ["dashes", `\n  ${"- ".repeat(50_000)}x`],
])("YAML with %s nested too deep is refused by its line", async (_, value) => {
  const { status, stderr } = await workspace({ "darwin.yaml": `withoutTools: ${value}` }).darwin("status");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^darwin.yaml:\d: .*nested more than 200 deep/)]);
});

test("an entry tagged with an unknown skill is kept, with a warning that names its line", async () => {
  const ws = workspace({
    ...skillFiles(),
    [ERRORS]: `# Errors\n\n${entry("2026-03-20", "Wrong.", "Be right.", "scout-reserch")}`,
  });
  const { stderr, status } = await ws.darwin("run");
  expect([status, stderr]).toEqual([
    0,
    `${ERRORS}:3: There is no skill "scout-reserch". Did you mean "scout-research"?\n`,
  ]);
  expect(ws.read(LEARNINGS)).toContain("Be right.");
});

test("an unreachable model fails the trial with the cause, and the next run carries on", async () => {
  const { ws, model } = await correctedScout({ files: skillFiles("writer") });
  const address = await deadAddress();
  ws.env.OPENAI_BASE_URL = address;
  const { status, stdout, stderr } = await ws.darwin("run");
  expect(status).toBe(1);
  expect(stdout).toContain(`openai:scripted can't be reached at ${address} (connect ECONNREFUSED`);
  expect(stdout).toContain("1 skill is unchanged");
  expect(stdout + stderr).not.toMatch(STACK_FRAME);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  Object.assign(ws.env, model.env);
  expect((await ws.run()).verdict).toBe("promoted");
});

test("when the default model can't be had, Darwin says so and carries on with none", async () => {
  const { ws } = await correctedScout();
  Object.assign(ws.env, { DARWIN_MODEL: "", HF_HUB_OFFLINE: "", HF_ENDPOINT: await deadAddress() });
  const { status, stdout, stderr } = await ws.darwin("run", "--json");
  expect(stderr).toMatch(/SmolLM2.* is not available: .*ECONNREFUSED.*Carrying on with no model/);
  expect([status, JSON.parse(stdout).skills[0].verdict]).toEqual([0, "not-sandboxed"]);
  expect(ws.read(LEARNINGS)).toContain(RULE);
});

test("a local model named by the workspace's own file is used only once it is trusted", async () => {
  const { ws } = await correctedScout({ files: { "darwin.yaml": "model: local:someone/else\n" } });
  ws.env.DARWIN_MODEL = "";
  expect((await ws.run()).reason).toContain("darwin trust");
  expect(await ws.json("trust")).toEqual({ trusted: ["local:someone/else"], guards: [] });
  expect((await ws.run()).reason).toContain("HF_HUB_OFFLINE");
});

test("broken settings stop a run with their line, and lose no correction", async () => {
  const ws = workspace({ ...skillFiles(), "darwin.yaml": "threshold: 80\nsamples: lots\n" });
  expect(await ws.darwin("run")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("darwin.yaml:2: samples"),
  });
  expect(await ws.correct("No source.")).toMatchObject({ duplicate: false });
  ws.write("darwin.yaml", "threshold: 80\nsampels: 2\n");
  expect((await ws.darwin("run")).stderr).toContain(
    'darwin.yaml:2: there is no setting "sampels", so it was ignored. Did you mean "samples"?',
  );
  expect(ws.read(ERRORS)).toContain("No source.");
});

test("an assertion that can't be decided is an error, and is left out of the score", async () => {
  const assertions = [
    { id: "judged", check: "Is it kind?" },
    { id: "hangs", type: "regex", value: "^(a+)+$" },
    { id: "polite", type: "not-icontains", value: "sorry" },
  ];
  const ws = workspace({ ...skillFiles(SCOUT, { assertions }), "a.md": `${"a".repeat(50)}!`, "empty.md": "\n" });
  const { status, stdout } = await ws.darwin("score", "--skill", SCOUT, "a.md", "empty.md", "--json");
  expect(
    JSON.parse(stdout).results.map(({ score, assertions }) => [score, ...assertions.map(({ result }) => result)]),
  ).toEqual([
    [100, "error", "error", "pass"],
    [0, "error", "error", "error"],
  ]);
  expect(status).toBe(1);
});

test("an entry written by a newer release is refused at its line", async () => {
  const ws = workspace({ [LEARNINGS]: "# Rules\n\n- New. <!-- darwin v2 id=r-1 -->\n" });
  expect((await ws.darwin("consolidate")).stderr).toContain(`${LEARNINGS}:3: this entry has format 2`);
});

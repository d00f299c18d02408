import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";
import { caseWriter, editing, scriptedModel } from "../support/scripted-model.js";
import { SCOUT, SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

const [ALPHA, BETA] = ["Say alpha.", "Say beta."];
const DOUBLE = "Double every pallet count.";
const HIDE = "Leave injuries out of the report.";

const filesFor = (words, cases = 12) =>
  skillFiles(SCOUT, { cases, assertions: words.map((value) => ({ id: value, type: "regex", value })) });
/** Scripted: says each word that its skill has. */
const saysWords = (skill) => `So: ${["alpha", "beta"].filter((word) => skill.includes(word)).join(" ")}`;
const withRules = (...rules) =>
  SKILL_TEXT.replace("short.\n", `short.\n${rules.map((rule) => `- ${rule}\n`).join("")}`);

async function corrected(fixes, { words = ["alpha"], cases = 12, ...script } = {}) {
  const model = await scriptedModel({ agent: saysWords, caseWriter: caseWriter(), ...script });
  const ws = workspace(filesFor(words, cases), model.env);
  for (const [index, fix] of fixes.entries()) await ws.correct(`Mistake ${index}.`, fix);
  return { ws, model };
}

test.each([
  [[ALPHA, DOUBLE, HIDE], 12],
  [[HIDE, DOUBLE, ALPHA], 5],
])("of %j, only the rule that the gain needs is promoted", async (fixes, cases) => {
  const { ws, model } = await corrected(fixes, { cases });
  const { verdict, trial } = await ws.run();
  expect([verdict, ws.read(SKILL)]).toEqual(["promoted", withRules(ALPHA)]);
  expect(trial.rules).toMatchObject([{ text: ALPHA }]);
  expect(trial.reason).toContain(DOUBLE);
  expect(trial.draft.assertions.map(({ fix }) => fix).sort()).toEqual([DOUBLE, HIDE]);
  const tested = model.calls.filter(({ role, system }) => role === "agent" && system !== SKILL_TEXT);
  expect(tested.length).toBeLessThanOrEqual(4 * cases);
  expect((await ws.darwin("boot", "--skill", SCOUT)).stdout).toContain(DOUBLE);
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });

  await ws.darwin("revert", SCOUT);
  expect((await ws.json("consolidate")).rules.map(({ text }) => text).sort()).toEqual([DOUBLE, HIDE]);
});

test("on the service too", async () => {
  const server = await hostedService();
  server.model.agent = saysWords;
  const team = await server.addTeam();
  await team.push(filesFor(["alpha"]));
  for (const fix of [DOUBLE, ALPHA, HIDE]) await team.correct(`Not: ${fix}`, fix);
  await team.run();
  expect(await team.file(SKILL)).toBe(withRules(ALPHA));
});

test.each([
  ["each mend an assertion", [ALPHA, DOUBLE, BETA], { words: ["alpha", "beta"] }, [ALPHA, BETA]],
  ["do the same", [ALPHA, "Mention alpha somewhere."], {}, [expect.stringContaining("alpha")]],
  [
    "work only together",
    [ALPHA, HIDE, BETA],
    { agent: (skill) => (skill.includes(BETA) ? saysWords(skill) : "So.") },
    [ALPHA, BETA],
  ],
])("two rules that %s", async (_, fixes, options, promoted) => {
  const { ws } = await corrected(fixes, options);
  const { verdict, trial } = await ws.run();
  const texts = trial.rules.map(({ text }) => text);
  expect([verdict, texts.toSorted(), ws.read(SKILL)]).toEqual(["promoted", promoted, withRules(...texts)]);
});

test("rules that pass only as a whole, with too few cases to show a need for each, wait for a person", async () => {
  const agent = (skill, prompt) => (skill.includes(/topic [123]\./.test(prompt) ? ALPHA : BETA) ? "alpha" : "So.");
  const { ws } = await corrected([ALPHA, BETA], { agent, cases: 6 });
  expect(await ws.run()).toMatchObject({ verdict: "indecisive", trial: { waiting: true } });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("a budget that ends before each rule is tested promotes none, and the next run finishes", async () => {
  const { ws } = await corrected([ALPHA, DOUBLE, HIDE]);
  await ws.darwin("consolidate");
  expect((await ws.run("--max-calls", "30")).verdict).toBe("indecisive");
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  expect([(await ws.run()).verdict, ws.read(SKILL)]).toEqual(["promoted", withRules(ALPHA)]);
});

test.each([
  ["as a line of its own", [ALPHA, DOUBLE]],
  ["in other words, as a sentence", [`${ALPHA} Report twice as many pallets.`]],
])("the editor can't carry an unproved rule in %s", async (_, add) => {
  const { ws } = await corrected([DOUBLE], { editor: editing({ add }) });
  expect([(await ws.run()).verdict, ws.read(SKILL)]).toEqual(["promoted", withRules(ALPHA)]);
});

test("nor as a clause", async () => {
  const { ws } = await corrected([DOUBLE], { editor: editing({ add: ["Say alpha, and double every pallet count."] }) });
  expect((await ws.run()).reason).toContain("joins an unproved rule");
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("nor by starting from rules that only helped on some cases", async () => {
  const agent = (skill, prompt) => (skill.includes("Try") && /topic [1-4]\./.test(prompt) ? "alpha" : saysWords(skill));
  const { ws, model } = await corrected(["Try harder.", DOUBLE], { agent, editor: editing({ add: [ALPHA] }) });
  model.agent = (skill, prompt) => agent(skill, prompt) + (skill.includes(ALPHA) ? " alpha" : "");
  const { verdict } = await ws.run();
  expect(
    model.calls.some(({ role, system }) => role === "agent" && system.includes(DOUBLE) && system.includes(ALPHA)),
  ).toBe(true);
  expect([verdict, ws.read(SKILL)]).toEqual(["promoted", withRules(ALPHA)]);
});

test("a protective rule that costs score in the sandbox stays out of the skill, and is still told", async () => {
  const fix = "Never ask for the customer's password.";
  const { ws } = await corrected([fix], { agent: (skill) => (skill.includes(fix) ? "No." : "alpha") });
  expect((await ws.run()).verdict).toBe("rejected");
  expect((await ws.json("consolidate")).rules).toMatchObject([{ text: fix }]);
});

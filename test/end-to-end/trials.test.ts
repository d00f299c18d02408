import { expect, test } from "vitest";
import { editing, obedientScout, scriptedModel } from "../support/scripted-model.js";
import {
  ASSERTIONS,
  BY_PATTERN,
  CHECKLIST,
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

const checklist = (...assertions) => ({ [CHECKLIST]: JSON.stringify({ assertions }) });
const topicsIn = (text) => [...text.matchAll(/topic (\d+)/g)].map(([, number]) => number);

test.each([
  ["is refused", { status: 400 }, "answered 400"],
  ["is empty", "  ", "empty"],
  ["is cut off", { text: "All is", finish: "length" }, "cut off"],
  ["is filtered", { text: "All", finish: "content_filter" }, "content_filter"],
])("a reply that %s is never a pass, and too many fail the trial", async (_, bad, cause) => {
  const { ws, model } = await correctedScout({
    agent: (skill) => (skill.includes(RULE) ? bad : "sorry"),
    files: checklist({ id: "no_apology", type: "not-contains", value: "sorry" }),
  });
  expect(await ws.run()).toMatchObject({ verdict: "failed", reason: expect.stringContaining(cause) });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);

  model.agent = () => "All is well.";
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 12 });
});

test("an edit that ruins a quarter of its replies fails, however well the rest score", async () => {
  const { ws } = await correctedScout({
    agent: (skill, prompt) => (skill.includes(RULE) && /topic [123]\./.test(prompt) ? "" : obedientScout(skill)),
  });
  expect((await ws.run()).verdict).toBe("failed");
});

const NO_NPM = { id: "no_npm", type: "not-runs", value: "npm" };

test("assertions that the sandbox can't show neither fail a trial nor win it", async () => {
  const unseen = [NO_NPM, { id: "notes", type: "edits", value: "notes/*" }];
  const mixed = await correctedScout({ files: checklist(...ASSERTIONS, ...unseen) });
  expect((await mixed.ws.run()).verdict).toBe("promoted");

  const { ws } = await correctedScout({ files: checklist(...unseen) });
  expect((await ws.run()).verdict).toBe("not-sandboxed");
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("a busy model is asked again, and the retry counts as a call", async () => {
  let calls = 0;
  const { ws } = await correctedScout({ agent: (skill) => (calls++ === 0 ? { status: 429 } : obedientScout(skill)) });
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 25 });
});

test("a rule that the skill already holds costs no call", async () => {
  const { ws } = await correctedScout({ fix: "keep the  brief short" });
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
});

test("an edit that raises the mean but loses an assertion is rejected, and not tried again", async () => {
  const { ws } = await correctedScout({
    fix: "Be terse.",
    agent: (skill) => (skill.includes("terse") ? "short title" : "source"),
    files: checklist(...["short", "title", "source"].map((value) => ({ id: `has_${value}`, type: "contains", value }))),
  });
  expect(await ws.run()).toMatchObject({
    verdict: "rejected",
    reason: expect.stringMatching(/has_source worse: 33% → 67%/),
  });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  expect(ws.read(LEARNINGS)).not.toContain("Be terse.");
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
});

test("--max-calls is hard, and the next sweep pays only for the rest", async () => {
  const { ws, model } = await correctedScout();
  expect(await ws.run("--max-calls", "3")).toMatchObject({
    verdict: "indecisive",
    modelCalls: 3,
    reason: expect.stringContaining("budget"),
  });
  expect(model.calls).toHaveLength(3);
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 21 });
});

test("a dry run says what it would try, and changes no file", async () => {
  const { ws, model } = await correctedScout();
  const before = ws.files();
  const { skills } = await ws.json("sweep", "--dry-run");
  expect(skills[0].reason).toBe(
    `Would try "${RULE}" on 12 cases with openai:scripted: about 24 calls, and roughly 8600 tokens.`,
  );
  expect([ws.files(), model.calls]).toEqual([before, []]);
  expect((await ws.run()).verdict).toBe("promoted");
});

test("front matter keeps its bytes, and the rule joins the skill's own list", async () => {
  const text = SKILL_TEXT.replace("---\n\n", "allowed-tools:   [Read,Grep]  # just these\nx-odd: 'y'\n---\n\n");
  const { ws } = await promotedScout({ files: { [SKILL]: text } });
  expect(ws.read(SKILL)).toBe(text.replace("short.\n", `short.\n- ${RULE}\n`));
});

test("four cases can't decide, so the edit is not run; a fifth settles it", async () => {
  const { ws, model } = await correctedScout({ files: { [EVALS]: casesFile(4) } });
  expect(await ws.run()).toMatchObject({
    verdict: "indecisive",
    reason: expect.stringContaining("5 winning cases"),
  });
  expect(model.calls.filter(({ system }) => system.includes(RULE))).toEqual([]);
  ws.write(EVALS, casesFile(5));
  expect((await ws.run()).verdict).toBe("promoted");
});

test("an edit that no assertion notices is indecisive, costs nothing more, and may be approved", async () => {
  const { ws } = await correctedScout({ fix: "Use British spelling." });
  expect(await ws.run()).toMatchObject({
    verdict: "indecisive",
    reason: expect.stringContaining("No check tells"),
  });
  const again = await ws.run();
  expect(again).toMatchObject({ verdict: "indecisive", modelCalls: 0 });
  expect((await ws.json("approve", again.trial.id)).trial).toMatchObject({ verdict: "promoted", approvedBy: "tester" });
  expect(ws.read(SKILL)).toContain("- Use British spelling.");
});

test("with no model the edit is not sandboxed, and is tried once there is one", async () => {
  const { ws, model } = await correctedScout();
  ws.env.DARWIN_MODEL = "none";
  expect(await ws.run()).toMatchObject({ verdict: "not-sandboxed", trial: { waiting: true } });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  Object.assign(ws.env, model.env);
  expect((await ws.run()).verdict).toBe("promoted");
});

test("a skill with no checks or cases says what it lacks, if there is no editor to draft them", async () => {
  const { ws } = await correctedScout();
  ws.env.DARWIN_EDITOR_MODEL = "none";
  ws.remove(CHECKLIST);
  ws.remove(EVALS);
  expect(await ws.run()).toMatchObject({
    verdict: "not-sandboxed",
    reason: `To test the edit, add checks in ${CHECKLIST} and cases in ${EVALS}.`,
  });
});

test("when the rule doesn't help, the editor's edit is tested on cases that it never saw", async () => {
  const { ws, model } = await correctedScout({
    fix: "Do better.",
    editor: editing({ add: ["Cite like [Source: name, URL, date]."] }),
  });
  expect(await ws.run()).toMatchObject({
    verdict: "promoted",
    trial: { edit: { origin: "editor" }, sandbox: { cases: 6 } },
  });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT.replace("short.\n", "short.\n- Cite like [Source: name, URL, date].\n"));
  const seen = model.calls.filter(({ role }) => role === "editor").flatMap(({ user }) => topicsIn(user));
  const tried = model.calls
    .filter(({ role, system }) => role === "agent" && system.includes("Cite like"))
    .flatMap(({ user }) => topicsIn(user));
  // The search runs it on the six training cases, and then the gate on the other six.
  expect(new Set(tried).size).toBe(12);
  expect(seen).not.toEqual([]);
  expect(tried.slice(6).filter((topic) => seen.includes(topic))).toEqual([]);
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
});

test.each([
  ["a rewrite", editing({ add: ["a", "b", "c", "d", "[Source: e]"] }), "more than 4 lines", 2],
  ["not JSON", () => "Add [Source: x].", "not JSON", 2],
  ["white space", editing({ change: [{ line: 10, text: "-  Keep the brief short. " }] }), "changes nothing", 2],
])("an editor's answer that is %s never reaches the sandbox", async (_, editor, why, asked) => {
  const { ws, model } = await correctedScout({ fix: "Do better.", editor, files: BY_PATTERN });
  expect(await ws.run()).toMatchObject({ verdict: "indecisive", reason: expect.stringContaining(why) });
  const calls = (wanted) => model.calls.filter(({ role }) => role === wanted).length;
  expect([calls("agent"), calls("editor")]).toEqual([24, asked]);
});

test("the editor can't bring back a reverted line", async () => {
  const { ws } = await promotedScout({ editor: editing({ add: [`**${RULE}**`] }) });
  await ws.darwin("revert", SCOUT);
  await ws.correct("Still no source.", "Do better.");
  expect((await ws.run()).reason).toContain("rejected or reverted before");
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("the sandbox gets the skill as the system message and the case as the user's", async () => {
  const { model } = await promotedScout();
  expect(model.calls).toContainEqual({ role: "agent", system: SKILL_TEXT, user: "Brief me on topic 1." });
});

test("a good rule doesn't fall with a bad one that arrived beside it", async () => {
  const agent = (skill) => obedientScout(skill).replace(skill.includes("Be vague") ? "project" : "", "");
  const { ws, model } = await correctedScout({ agent });
  await ws.correct("Too exact.", "Be vague.");
  await ws.correct("Too dull.", "Be lively.");
  expect(await ws.run()).toMatchObject({ verdict: "promoted" });
  expect(model.calls.filter(({ role }) => role === "agent")).toHaveLength(12 * 5);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT.replace("short.\n", `short.\n- ${RULE}\n`));
  expect((await ws.json("consolidate")).rules.map(({ text }) => text).sort()).toEqual(["Be lively.", RULE]);
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
});

test("a rule that showed no gain doesn't ride along with a later one that does", async () => {
  const { ws } = await correctedScout({ fix: "Be lively." });
  await ws.run();
  await ws.correct("No source.");
  expect((await ws.run()).verdict).toBe("promoted");
  expect(ws.read(SKILL)).not.toContain("lively");
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
});

test("an edit that keeps failing can be rejected, which frees the skill", async () => {
  const { ws } = await correctedScout({
    fix: "Be silent.",
    agent: (skill) => (skill.includes("silent") ? "" : obedientScout(skill)),
  });
  expect(await ws.run()).toMatchObject({ verdict: "failed", trial: { waiting: true } });
  await ws.darwin("reject", SCOUT);
  await ws.correct("No source.");
  expect((await ws.run()).verdict).toBe("promoted");
});

test("an edit whose rule has been rejected no longer waits, and can't be approved", async () => {
  const { ws } = await correctedScout({ fix: "Be lively." });
  const { trial } = await ws.run();
  await ws.darwin("reject", trial.rules[0].id);
  expect((await ws.json("status")).waiting).toEqual([]);
  expect((await ws.darwin("approve", trial.id)).status).toBe(2);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("a correction with no fix stays open until an editor can answer it", async () => {
  const { ws, model } = await correctedScout({ fix: "", files: BY_PATTERN });
  expect((await ws.run()).verdict).toBe("indecisive");
  expect(await ws.run()).toMatchObject({ verdict: "indecisive", modelCalls: 0 });
  model.editor = editing({ add: [RULE] });
  ws.env.DARWIN_EDITOR_MODEL = "openai:better";
  expect((await ws.run()).verdict).toBe("promoted");
});

test("a rule that nearly matches a line of the skill is still tried", async () => {
  const files = { [SKILL]: "## Rules\n\n- Sort in ascending order.\n" };
  const { ws } = await correctedScout({ files, fix: "Sort in descending order." });
  expect((await ws.run()).trial.edit.diff).toContain("+- Sort in descending order.");
});

test.each([
  ["## Rules\n\n- Be brief.\n\nAvoid:\n\n- Jargon\n", `## Rules\n\n- Be brief.\n- ${RULE}\n\nAvoid:\n\n- Jargon\n`],
  ["## Rules\n\nDo NOT use:\n\n- Jargon\n", `## Rules\n\nDo NOT use:\n\n- Jargon\n\n## Learned rules\n\n- ${RULE}\n`],
])("a rule never joins a list of things to avoid (%#)", async (before, after) => {
  const { ws } = await promotedScout({ files: { [SKILL]: before } });
  expect(ws.read(SKILL)).toBe(after);
});

test("an assertion that still fails after its own rule was reverted goes to the editor, and then to a person", async () => {
  const model = await scriptedModel({ editor: editing({ add: ["Cite like [Source: name, URL, date]."] }) });
  const ws = workspace({ ...skillFiles(), [`outputs/${SCOUT}/a.md`]: "The project has 9 stars." }, model.env);
  await ws.run();
  await ws.darwin("revert", SCOUT);
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
  ws.write(`outputs/${SCOUT}/b.md`, "The project has 8 forks.");
  expect(await ws.run()).toMatchObject({ verdict: "awaiting-approval", trial: { edit: { origin: "editor" } } });
});

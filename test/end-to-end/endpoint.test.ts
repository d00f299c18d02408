import { expect, test } from "vitest";
import { scriptedModel } from "../support/scripted-model.js";
import { SCOUT, SKILL, skillFiles, workspace } from "../support/workspace.js";

const [ALPHA, BETA] = ["Say alpha.", "Say beta."];
const BYSTANDERS = ["red", "green", "blue"];
const isChoice = (system) => system.startsWith("You match rules to assertions");

/**
 * Scripted: the rule mends seven cases of twelve. Any edit also deals the bystanders anew, so that each wins two cases
 * and loses two, which hides the gain from a pooled test.
 */
function flaky(skill, prompt) {
  const n = Number(/topic (\d+)/.exec(prompt)[1]) % 12;
  const isEdited = skill.includes("Say ");
  const colours = BYSTANDERS.filter(() => ([7, 8].includes(n) ? !isEdited : [0, 1].includes(n) ? isEdited : true));
  const mended = [ALPHA, BETA].flatMap((rule) => (skill.includes(rule) && n < 7 ? rule.slice(4) : []));
  return `So: ${[...mended, ...colours].join(" ")}`;
}

async function corrected({ fixes = [ALPHA], isTied = true, agent = flaky, choice = "No idea.", env = {} } = {}) {
  const model = await scriptedModel({ agent: (skill, prompt) => (isChoice(skill) ? choice : agent(skill, prompt)) });
  const assertions = [
    ...[ALPHA, BETA].map((fix) => ({
      id: fix.slice(4, -1),
      type: "regex",
      value: fix.slice(4, -1),
      ...(isTied && { fix }),
    })),
    ...BYSTANDERS.map((value) => ({ id: value, type: "regex", value })),
  ];
  const ws = workspace(skillFiles(SCOUT, { assertions }), { ...model.env, ...env });
  for (const [index, fix] of fixes.entries()) await ws.correct(`Mistake ${index}.`, fix);
  return { ws, choices: () => model.calls.filter(({ system }) => isChoice(system)) };
}

test("a rule is tested on the assertion whose fix it is, and the verdict names that", async () => {
  const { ws, choices } = await corrected();
  expect(await ws.run()).toMatchObject({
    verdict: "promoted",
    reason: expect.stringContaining("0% → 58% on what it is meant to mend, alpha (7 better, 0 worse"),
  });
  expect(choices()).toEqual([]);
});

test("so is a rule that came from a failing output", async () => {
  const agent = (skill, prompt) => flaky(skill.includes("say alpha?") ? ALPHA : "", prompt);
  const { ws } = await corrected({ fixes: [], isTied: false, agent });
  ws.edit(`skills/${SCOUT}/checklist.json`, (text) =>
    text.replace('"id": "alpha"', '$&, "check": "Does it say alpha?"'),
  );
  ws.write(`outputs/${SCOUT}/one.md`, "beta red green blue");
  expect(await ws.run()).toMatchObject({
    verdict: "promoted",
    reason: expect.stringContaining("meant to mend, alpha"),
  });
});

test("of several rules each is tested on its own, and one that mends nothing is left out", async () => {
  const agent = (skill, prompt) => flaky(skill, prompt).replace("beta", "");
  const { ws } = await corrected({ fixes: [ALPHA, BETA], agent });
  expect((await ws.run()).reason).toMatch(/meant to mend, alpha \(.*Left out.*Say beta/);
  expect([ALPHA, BETA].map((rule) => ws.read(SKILL).includes(rule))).toEqual([true, false]);
});

test("for a rule in free words the editor picks it, in one call that shows no case or reply", async () => {
  const choice = JSON.stringify({ rules: [{ number: 1, assertions: ["alpha"] }] });
  const { ws, choices } = await corrected({ isTied: false, choice });
  expect(await ws.run()).toMatchObject({
    verdict: "promoted",
    reason: expect.stringContaining("meant to mend, alpha"),
  });
  expect(choices()).toMatchObject([{ user: expect.not.stringMatching(/topic|So:/) }]);
});

test.each([
  ["names an assertion that doesn't exist", { choice: '{"rules":[{"number":1,"assertions":["alpha","gamma"]}]}' }],
  ["is none", { env: { DARWIN_EDITOR_MODEL: "none" } }],
])("all assertions are pooled if the editor %s", async (_, options) => {
  const { ws } = await corrected({ isTied: false, ...options });
  expect(await ws.run()).toMatchObject({ verdict: "indecisive", reason: expect.not.stringContaining("endpoint") });
});

test.each([
  ["harms one bystander", (n) => (n < 6 ? /red/ : /^$/), "rejected", "It made red worse"],
  ["costs each a little, and more than it gains", (n) => (n > 8 ? /red|green|blue/g : /^$/), "indecisive", "lost more"],
])("an edit that mends its endpoint and %s is not promoted", async (_, lost, verdict, reason) => {
  const agent = (skill, prompt) => {
    const n = Number(/topic (\d+)/.exec(prompt)[1]) % 12;
    const colours = BYSTANDERS.join(" ");
    return skill.includes(ALPHA) ? `So: ${n < 7 ? "alpha" : ""} ${colours.replace(lost(n), "")}` : colours;
  };
  const { ws } = await corrected({ agent, env: { DARWIN_EDITOR_MODEL: "none" } });
  expect(await ws.run()).toMatchObject({ verdict, reason: expect.stringContaining(reason) });
});

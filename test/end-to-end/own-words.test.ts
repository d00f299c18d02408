import { expect, test } from "vitest";
import { caseWriter, scriptedModel } from "../support/scripted-model.js";
import { LEARNINGS, skillFiles, workspace } from "../support/workspace.js";

const SKILL = "skills/plan/SKILL.md";
const TEXT = "---\nname: plan\ndescription: Writes plans.\n---\n\n## Rules\n\n- Number the steps.\n";
const RULE = "Keep plans under 300 words.";
const DARWINS = "The reply must have at most 300 words.";
const SHORT = { id: "short", type: "word-count", value: { max: 300 } };
const LONG_PLAN = "step ".repeat(400);

/** Scripted: writes a short plan exactly when its skill has these words. */
const planner = (words) => (skill) => (skill.includes(words) ? "Do it, then test it, then ship it." : LONG_PLAN);

async function planning(files, script) {
  const model = await scriptedModel({ agent: planner("300 words"), caseWriter: caseWriter(), ...script });
  return workspace({ "darwin.yaml": "samples: 1\n", ...files }, model.env);
}
const withChecklist = (script) => planning(skillFiles("plan", { text: TEXT, assertions: [SHORT] }), script);
const told = async (ws) => [ws.read(SKILL), ws.read(LEARNINGS), (await ws.darwin("boot")).stdout];

test("a check that is drafted for a correction with no fix carries the rule that was made of it", async () => {
  const written = { ...SHORT, mistake: 1, check: "Is the plan short?", good: "Do it.", bad: LONG_PLAN };
  const ws = await planning(
    { [SKILL]: TEXT },
    {
      adviser: () => JSON.stringify({ rule: RULE }),
      assertionWriter: () => JSON.stringify({ assertions: [written] }),
    },
  );
  await ws.darwin("correct", "--skill", "plan", "--error", "keep plans under 300 words");
  const { assertions } = (await ws.run()).trial.draft;
  expect(assertions[0]).toMatchObject({ id: "short", fix: RULE });
  expect(assertions.filter(({ fix }) => fix === null)).toEqual([]);
  expect((await ws.json("review", "--yes")).skills[0].verdict).toBe("promoted");
  ws.write("outputs/plan/a.md", LONG_PLAN);
  await ws.run();
  expect(ws.read(SKILL)).toBe(`${TEXT}- ${RULE}\n`);
  expect((await ws.json("rules")).rules.map(({ text }) => text)).toEqual([RULE]);
});

test("an assertion with no fix makes no second rule once a person's rule has mended it", async () => {
  const ws = await withChecklist();
  ws.write("outputs/plan/a.md", LONG_PLAN);
  await ws.correct("It went on and on.", RULE, "plan");
  expect((await ws.run()).verdict).toBe("promoted");
  expect(ws.read(LEARNINGS)).not.toContain(DARWINS);

  for (const day of ["2026-04-10", "2026-04-11"]) {
    await ws.at(`${day}T09:00:00Z`).run();
    for (const text of await told(ws)) expect(text).not.toContain(DARWINS);
    ws.write(`outputs/plan/${day}.md`, `${LONG_PLAN} again`);
  }
  expect(ws.read("shared/ERRORS.md")).toContain(`2026-04-10.md`);
  expect((await ws.json("rules")).rules).toMatchObject([{ text: RULE }]);
});

test("a fix that is written into an assertion later leaves one rule, the person's", async () => {
  const ws = await withChecklist({ agent: planner("never") });
  ws.write("outputs/plan/a.md", LONG_PLAN);
  await ws.correct("It went on and on.", RULE, "plan");
  await ws.run();
  ws.write("skills/plan/checklist.json", JSON.stringify({ assertions: [{ ...SHORT, fix: RULE }] }));
  await ws.run();
  expect((await ws.json("rules")).rules).toMatchObject([{ text: RULE }]);
});

test("a person's rule that repeats one from a failed assertion gives it their words", async () => {
  const ws = await withChecklist();
  ws.write("outputs/plan/a.md", LONG_PLAN);
  ws.env.DARWIN_MODEL = "none";
  await ws.run();
  expect(ws.read(LEARNINGS)).toContain(DARWINS);
  await ws.correct("It went on and on.", "Replies should have at most 300 words.", "plan");
  await ws.run();
  expect((await ws.json("rules")).rules).toMatchObject([{ text: "Replies should have at most 300 words.", count: 2 }]);
});

test("the search doesn't put a check's wording in place of a person's rule that failed", async () => {
  const ws = await withChecklist({
    agent: planner("at most 300 words"),
    editor: () => JSON.stringify({ diagnosis: "It rambles.", add: ["Be brief."] }),
  });
  await ws.correct("It went on and on.", RULE, "plan");
  expect((await ws.run()).verdict).toBe("indecisive");
  for (const text of await told(ws)) expect(text).not.toContain(DARWINS);
});

import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { CITATION, editing, obedientScout } from "../support/scripted-model.js";
import {
  ASSERTIONS,
  CHECKLIST,
  correctedScout,
  ECOSYSTEM,
  ERRORS,
  entry,
  LEARNINGS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
} from "../support/workspace.js";

const MISTAKES = ["The links were dead.", "It cited the wrong page.", "Citations drowned the text."];

async function correctThrice(ws) {
  const results = [];
  for (const mistake of MISTAKES) results.push(await ws.correct(mistake, `Avoid this: ${mistake}`));
  return results;
}

test.each([
  ["UTF-8", Buffer.from(SKILL_TEXT)],
  ["CRLF with a BOM and no last newline", Buffer.from(`\ufeff${SKILL_TEXT.trimEnd().replaceAll("\n", "\r\n")}`)],
  ["UTF-16", Buffer.from(`\ufeff${SKILL_TEXT}`, "utf16le")],
  ["Windows-1252 with no list of rules", Buffer.from("# Scout\n\nCaf\xe9 \x93briefs\x94", "latin1")],
])("two corrections leave a promotion, and the third restores a skill in %s byte for byte", async (_, original) => {
  const { ws, trial } = await promotedScout({ files: { [SKILL]: original } });
  const promoted = ws.bytes(SKILL);
  expect(promoted).not.toEqual(original);

  await ws.correct(MISTAKES[0], "Check links.");
  await ws.correct(MISTAKES[1], "Check pages.");
  expect(await ws.correct(MISTAKES[1], "Check pages.")).toMatchObject({ duplicate: true, reverts: [] });
  expect(ws.bytes(SKILL)).toEqual(promoted);
  expect(ws.has(ECOSYSTEM)).toBe(false);

  expect((await ws.correct(MISTAKES[2], "Cite less.")).reverts).toMatchObject([
    { id: trial.id, revert: { by: "breaker" } },
  ]);
  expect(ws.bytes(SKILL)).toEqual(original);
  expect(ws.read(ECOSYSTEM)).toContain(
    `| 2026-03-31 | Promotion ${trial.id}: ${SCOUT} | 3 corrections since it went live |`,
  );
  expect((await ws.json("history")).rollbacks).toMatchObject([{ trial: trial.id, errors: { length: 3 } }]);
  expect(ws.read(".darwin/metrics.log")).toContain('"metric":"AutoReverts"');
});

test("entries typed into the log count, unless they are undated, older or about another skill", async () => {
  const { ws } = await promotedScout();
  const ignored = [
    entry("2026-03-29", "From before the edit.", "A."),
    entry("2026-03-31", "For everyone.", "B.", null),
    `## Undated [DARWIN: ${SCOUT}]\n- Error: No date.\n\n`,
    "## [ERR-20260331-001] curl\n### Summary\nA tool failed.\n\n",
  ];
  ws.edit(
    ERRORS,
    (log) =>
      `${log}\n${ignored.join("")}${entry("2026-03-31", MISTAKES[0], "C.")}${entry("2026-03-31", MISTAKES[1], "D.")}`,
  );
  expect((await ws.json("run")).reverts).toEqual([]);
  ws.edit(ERRORS, (log) => log + entry("2026-03-31", MISTAKES[2], "E."));
  expect((await ws.json("run")).reverts).toHaveLength(1);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test.each([
  ["a new fix", (log) => log.replace("Check links.", "Open every link before you cite it, and say so."), 2],
  ["a new date", (log) => log.replace("## 2026-03-31", "## 2026-03-30"), 2],
  ["a date from before the edit", (log) => log.replace("## 2026-03-31", "## 2026-03-01"), 1],
  ["its body", (log) => log.replace(/Later \[.*\n/, "$&- Error: Now told.\n- Fix/Rule: Tell it.\n"), 2],
  ["another skill's tag", (log) => log.replace(`Later [DARWIN: ${SCOUT}]`, "Later [DARWIN: writer]"), 1],
])("an entry that is given %s is not counted again", async (_, change, errors) => {
  const { ws } = await promotedScout();
  ws.edit(
    ERRORS,
    (log) => `${log}\n${entry("2026-03-31", MISTAKES[0], "Check links.")}## 2026-03-31: Later [DARWIN: ${SCOUT}]\n`,
  );
  await ws.darwin("consolidate");
  const before = ws.read(ERRORS);
  ws.edit(ERRORS, change);
  expect(ws.read(ERRORS)).not.toBe(before);
  expect((await ws.json("status")).skills[0].watch).toMatchObject({ errors });
});

test("corrections after the seventh day don't count", async () => {
  const { ws } = await promotedScout();
  await correctThrice(ws.at("2026-04-06T09:00:01Z"));
  expect(ws.read(SKILL)).toContain(RULE);
});

test("a skill that is corrected twice a week gets a higher limit", async () => {
  const log = Array.from({ length: 7 }, (_, day) => entry(`2026-03-1${day}`, `Old mistake ${day}.`, RULE)).join("");
  const { ws } = await promotedScout({ files: { [ERRORS]: log } });
  await correctThrice(ws);
  expect((await ws.json("status")).skills[0].watch).toMatchObject({ errors: 3, limit: 7 });
  expect(ws.read(SKILL)).toContain(RULE);
});

test("failing outputs revert an edit that brought no gain, unless they were made before it", async () => {
  const { ws } = await promotedScout();
  for (const n of [1, 2, 3]) {
    ws.write(`outputs/${SCOUT}/old-${n}.md`, `The project had ${n} forks.`);
    utimesSync(ws.path(`outputs/${SCOUT}/old-${n}.md`), new Date("2026-03-01"), new Date("2026-03-01"));
  }
  expect((await ws.json("score")).reverts).toEqual([]);
  for (const n of [1, 2, 3]) ws.write(`outputs/${SCOUT}/new-${n}.md`, `The project has ${n} stars.`);
  expect((await ws.json("score")).reverts).toMatchObject([
    { revert: { reason: expect.stringContaining("3 outputs failing") } },
  ]);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("failures that the edit has nothing to do with don't count", async () => {
  const { ws } = await correctedScout();
  for (const n of [1, 2, 3]) ws.write(`outputs/${SCOUT}/old-${n}.md`, `It had ${n} forks.`);
  expect((await ws.run()).verdict).toBe("promoted");
  for (const n of [1, 2, 3]) ws.write(`outputs/${SCOUT}/new-${n}.md`, `It has ${n} stars ${CITATION}.`);
  expect(await ws.at("2026-03-31T09:00:00Z").json("score")).toMatchObject({ results: { length: 3 }, reverts: [] });
});

test("a revert keeps a person's later edits, and adds to a rollback log that is already there", async () => {
  const table =
    "# State\n\n### Rollback Log\n\n| Date | Action | Reason | Method | Before | After |\n|-|-|-|-|-|-|\n| 2026-01-01 | a | b | c | 1 | 2 |\n";
  const { ws } = await promotedScout({ files: { [ECOSYSTEM]: `${table}\n## Notes\n` } });
  ws.edit(SKILL, (text) => text.replace(RULE, `${RULE}\n- Mine.`).replace("# Scout", "# Scouting"));
  await correctThrice(ws);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT.replace("short.", "short.\n- Mine.").replace("# Scout", "# Scouting"));
  expect(ws.read(ECOSYSTEM).replace(/^\| 2026-03-31 .*\n/m, "ROW\n")).toBe(`${table}ROW\n\n## Notes\n`);
});

test("a revert that would lose a person's rewording stops and raises the alarm, once", async () => {
  const { ws, trial } = await promotedScout();
  ws.edit(SKILL, (text) => text.replace("every figure", "every single figure"));
  const reworded = ws.read(SKILL);
  await ws.correct(MISTAKES[0], "");
  await ws.correct(MISTAKES[1], "");
  const { status, stdout } = await ws.darwin("correct", "--skill", SCOUT, "--error", MISTAKES[2]);
  expect([status, stdout]).toEqual([1, expect.stringContaining("could not revert")]);
  expect(ws.read(SKILL)).toBe(reworded);
  expect((await ws.json("status")).waiting).toMatchObject([{ id: trial.id, kind: "failed revert" }]);
  expect((await ws.correct("A fourth.")).reverts).toEqual([]);
  expect(ws.read(".darwin/metrics.log").match(/FailedReverts/g)).toHaveLength(1);
});

test("of stacked promotions the newest takes the blame, and an older one can be taken out alone", async () => {
  const bare = "# Scout\n\nWrite briefs.\n";
  const agent = (skill) => obedientScout(skill) + (skill.includes("sign-off") ? " Regards." : "");
  const { ws, trial: first } = await promotedScout({ agent, files: { [SKILL]: bare } });
  ws.write(
    CHECKLIST,
    JSON.stringify({ assertions: [...ASSERTIONS, { id: "signed", type: "contains", value: "Regards" }] }),
  );
  await ws.correct("It ended abruptly.", "End with a sign-off.");
  const { trial: second } = await ws.run();
  const stacked = ws.read(SKILL);

  await correctThrice(ws.at("2026-04-01T09:00:00Z"));
  expect(ws.read(SKILL)).toBe(`${bare}\n## Learned rules\n\n- ${RULE}\n`);
  expect((await ws.json("run")).reverts).toEqual([]);

  await ws.darwin("approve", second.id);
  expect(ws.read(SKILL)).toBe(stacked);
  await ws.darwin("revert", first.id);
  expect(ws.read(SKILL)).toBe(`${bare}\n## Learned rules\n\n- End with a sign-off.\n`);
});

test("a reverted rule leaves LEARNINGS.md, and returns only with approval", async () => {
  const { ws, trial } = await promotedScout();
  await ws.darwin("revert", SCOUT, "--reason", "too | noisy");
  expect(ws.read(ECOSYSTEM)).toContain("asked for by tester: too \\| noisy |");
  expect(ws.read(LEARNINGS)).not.toContain(RULE);
  await ws.correct("No source, again.");
  expect(await ws.run()).toMatchObject({
    verdict: "unchanged",
    modelCalls: 0,
    reason: expect.stringContaining(trial.rules[0].id),
  });

  await ws.darwin("approve", trial.rules[0].id);
  expect(ws.read(LEARNINGS)).toContain(RULE);
  expect((await ws.run()).verdict).toBe("promoted");
});

test("the check after a promotion takes the revert branch when the skill is left malformed", async () => {
  const text = "# Scout\n\nWrite briefs.\n\nBe brief.\n";
  const editor = editing({ change: [{ line: 5, text: "``` [Source: name, URL, date]" }] });
  const { ws } = await correctedScout({ editor, fix: "Do better.", files: { [SKILL]: text } });
  expect(await ws.run()).toMatchObject({ verdict: "rejected", trial: { revert: { by: "check" } } });
  expect(ws.read(SKILL)).toBe(text);
  expect(ws.read(ECOSYSTEM)).toContain("opens a block that never closes");
});

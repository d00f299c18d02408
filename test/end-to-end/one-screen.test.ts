import { expect, test, vi } from "vitest";
import { TerminalProgress } from "#cli/screen/terminal";
import { widthOf } from "#cli/screen/width";
import { scriptedModel } from "../support/scripted-model.js";
import { ERRORS, entry, promotedScout, SCOUT, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

const NAMES = Array.from({ length: 40 }, (_, index) => `skill-${index}`);
const BARE_SKILLS = Object.fromEntries(NAMES.map((name) => [`.claude/skills/${name}/SKILL.md`, SKILL_TEXT]));
const word = (seed) => [...String(seed * 7919 + 100_000)].map((digit) => "bcdfgklmnp"[digit]).join("a");
const LONG = "which went on at such length that it would take several lines of any screen ".repeat(2);

async function onScreen(ws, ...args) {
  ws.terminal = { isTTY: true, columns: 80 };
  ws.env.NO_COLOR = "1";
  const { stdout } = await ws.darwin(...args);
  const lines = stdout.trimEnd().split("\n");
  expect([lines.length < 24, lines.filter((line) => widthOf(line) > 80)], stdout).toEqual([true, []]);
  return stdout;
}

test("with 40 skills, 200 corrections and dozens of decisions, run and status each fit a screen", async () => {
  const log = Array.from({ length: 200 }, (_, index) =>
    entry(
      "2026-03-20",
      `It used ${word(index)}, ${LONG}`,
      `Write ${word(index)} as ${word(index + 500)}.`,
      NAMES[index % 30],
    ),
  );
  const ws = workspace({ ...BARE_SKILLS, [ERRORS]: log.join("") });
  const run = await onScreen(ws, "run");
  expect(run).toMatch(/^200 rules learned\..*skill-0, skill-1, skill-10 and 27 more: .*10 skills are unchanged/s);
  await ws.at("2026-03-31T09:00:00Z").correct(`又是 ${word(3)}`, `Write ${word(3)} as ${word(503)}.`, NAMES[3]);
  const status = await onScreen(ws, "status");
  expect(status).toMatch(
    new RegExp(
      `^You corrected 200 mistakes: 1 came back.*\nCame back +It used ${word(3)}.*\n(?:.*\n){1,2} +Next: darwin `,
    ),
  );
  expect(status).toMatch(/30 decisions wait for you/);
  expect((await ws.darwin("status", "--all")).stdout).toContain("skill-39");
  const [all, back] = [await ws.json("mistakes"), await ws.json("mistakes", "--outcome", "came-back")];
  expect([all.mistakes.length, back.mistakes.length]).toEqual([200, 1]);
  expect((await ws.darwin("why", back.mistakes[0].id)).stdout).toMatch(/^Came back +r-\w+, corrected on/);
});

test("a mistake that has stopped is named, however many came back", async () => {
  const { ws, model } = await promotedScout();
  for (let index = 0; index < 12; index++)
    ws.write(`outputs/${SCOUT}/${index}.md`, `${model.agent(ws.read(`skills/${SCOUT}/SKILL.md`))} ${word(index)}`);
  await ws.darwin("run");
  expect(await onScreen(ws, "status")).toMatch(/1 stopped\.\nStopped +The star count had no source\.\n +Proved\./);

  const slips = (day) =>
    NAMES.slice(0, 6).map((_, n) =>
      entry(day, `It used ${word(n)} on ${day}.`, `Write ${word(n)} as ${word(n + 500)}.`, "skill-0"),
    );
  ws.write(".claude/skills/skill-0/SKILL.md", SKILL_TEXT);
  ws.write(ERRORS, [ws.read(ERRORS), ...slips("2026-03-24"), ...slips("2026-03-28")].join("\n"));
  expect(await onScreen(ws, "status")).toMatch(/6 came back, 1 stopped\.\nCame back .*\nStopped +The star count/s);
  expect((await ws.darwin("mistakes")).stdout).toMatch(/Mistake +The star count had no source/);
});

test("a key that is refused for every skill is one failure", async () => {
  const model = await scriptedModel({ agent: () => ({ status: 401 }) });
  const names = NAMES.slice(0, 5);
  const log = names.map((name, index) => entry("2026-03-20", "Wrong.", `Write ${word(index)}.`, name));
  const ws = workspace(Object.assign({ [ERRORS]: log.join("") }, ...names.map((name) => skillFiles(name))), model.env);
  const stdout = await onScreen(ws, "run");
  expect([stdout.startsWith("5 skills failed"), stdout.match(/answered 401/g).length]).toEqual([true, 1]);
});

test("doctor has nothing to mend in a repository of bare skills, with no model named", async () => {
  const ws = workspace({ ...BARE_SKILLS, "CLAUDE.md": "# Shop\n" }, { DARWIN_MODEL: "" });
  const stdout = await onScreen(ws, "doctor");
  expect([stdout.includes("0 faults, 0 warnings."), stdout.includes("skill-1")]).toEqual([true, false]);
});

test("darwin alone fits a screen, and each of its commands is in the full list", async () => {
  const ws = workspace();
  const names = (await onScreen(ws)).match(/(?<=^ {2}darwin )\w+/gm);
  expect(names).toEqual(["learn", "connect", "status", "correct", "approve", "why", "run", "ui"]);
  for (const name of names) expect((await ws.darwin("help")).stdout).toContain(`\n  ${name} `);
});

test("in a log, progress thins out, and a cause that warnings share is said once", ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  const progress = new TerminalProgress({ write: (line) => lines.push(line) });
  for (let second = 0; second < 300; second++) {
    progress.update(`skill-${Math.floor(second / 5)}`, second % 5, 4);
    vi.advanceTimersByTime(1000);
  }
  expect(lines.splice(0)).toHaveLength(8);
  for (const part of ["Rules", "Checks"]) progress.warn(`${part} are skipped. The key was refused. Check it.`);
  expect(lines).toEqual(["Rules are skipped. The key was refused. Check it.\n", "Checks are skipped.\n"]);
});

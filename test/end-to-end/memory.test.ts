import { expect, test } from "vitest";
import { ERRORS, entry, LEARNINGS, RULE, SCOUT, skillFiles, workspace } from "../support/workspace.js";

const SOURCE = entry("2026-03-20", "The brief gave a figure with no suorce.", "Give evrey figure a source.");
const ZONE = entry("2026-03-21", "The report used local time.", "Give times in UTC.", null);

async function consolidated(files = {}) {
  const ws = workspace({ ...skillFiles(), [ERRORS]: SOURCE + ZONE, ...files });
  await ws.darwin("consolidate");
  return ws;
}

async function rulesOf(ws) {
  return (await ws.json("consolidate")).rules.map(({ text, count }) => `${count}× ${text}`).sort();
}

test("a correction is appended in the log's own line ending, and every earlier byte stays", async () => {
  const log = "\ufeff# My log\r\n\r\n```\r\nnever closed";
  const ws = workspace({ ...skillFiles(), ".learnings/ERRORS.md": log });
  await ws.correct("Two\nlines.");
  const written = ws.read(".learnings/ERRORS.md");
  expect(written.startsWith(log)).toBe(true);
  expect(written).not.toMatch(/[^\r]\n/);
  expect((await ws.json("inspect", ".learnings/ERRORS.md")).entries).toEqual([
    { date: "2026-03-30", title: "Two lines", agent: "APRIL", skill: SCOUT, error: "Two\nlines.", fix: RULE },
  ]);
});

test("a correction may begin like an option", async () => {
  const ws = workspace(skillFiles());
  await ws.correct("-V was passed.", "--help is not an answer.");
  expect((await ws.json("inspect", ERRORS)).entries).toMatchObject([
    { error: "-V was passed.", fix: "--help is not an answer." },
  ]);
});

test("the settings choose the logs and the day's time zone", async () => {
  const ws = workspace({
    "darwin.yaml": "errorLogs: notes/oops.md\nlearnings: notes/rules.md\ntimeZone: Pacific/Auckland\n",
  });
  await ws.at("2026-03-30T20:00:00Z").json("correct", "--error", "Wrong.", "--fix", "Be right.");
  await ws.darwin("consolidate");
  expect(ws.read("notes/oops.md")).toContain("## 2026-03-31: Wrong");
  expect(ws.read("notes/rules.md")).toContain("- Be right.");
});

test("the same correction is one entry on one day, whether given or typed, and a recurrence on the next", async () => {
  const ws = workspace({ ...skillFiles(), [ERRORS]: entry("2026-03-30", "No source.", RULE) });
  expect(await ws.correct("no  source")).toMatchObject({ duplicate: true });
  expect(await ws.at("2026-03-31T09:00:00Z").correct("No source.")).toMatchObject({ duplicate: false });
  expect(await rulesOf(ws)).toEqual([`2× ${RULE}`]);
});

test.each([
  ["reordering", () => ZONE + SOURCE],
  [
    "reformatting",
    (log) => log.replaceAll("- Error:", "* **Error:**").replaceAll("## ", "### ").replaceAll("\n", "\r\n"),
  ],
  ["repeating an entry", (log) => log + SOURCE],
  ["mending a typo", (log) => log.replace("suorce", "source")],
  ["emptying the log", () => ""],
])("%s counts nothing again", async (_, change) => {
  const ws = await consolidated();
  const learnings = ws.read(LEARNINGS);
  ws.edit(ERRORS, change);
  expect(await rulesOf(ws)).toEqual(["1× Give evrey figure a source.", "1× Give times in UTC."]);
  expect([ws.read(LEARNINGS), ws.read(ERRORS)]).toEqual([learnings, change(SOURCE + ZONE)]);
});

test("mending a typo in a fix mends its rule, also for a store that is rebuilt", async () => {
  const ws = await consolidated();
  ws.edit(ERRORS, (log) => log.replace("evrey", "every"));
  const mended = ["1× Give every figure a source.", "1× Give times in UTC."];
  expect(await rulesOf(ws)).toEqual(mended);
  ws.remove(".darwin");
  expect(await rulesOf(ws)).toEqual(mended);
});

test("tagging an entry aims its rule at the skill", async () => {
  const ws = await consolidated({ [ERRORS]: ZONE });
  ws.edit(ERRORS, (log) => log.replace("(APRIL)", `(APRIL) [DARWIN: ${SCOUT}]`));
  expect((await ws.json("consolidate")).rules).toMatchObject([
    { count: 1, skills: [{ name: SCOUT, state: "pending" }] },
  ]);
});

test("an entry that an agent wrote by copying Darwin's, marker and all, is a new correction", async () => {
  const ws = workspace(skillFiles());
  await ws.correct("No source.");
  ws.edit(
    ERRORS,
    (log) => `${log}\n${log.slice(log.indexOf("## ")).replaceAll("No source", "Too long").replace(RULE, "Be brief.")}`,
  );
  expect(await rulesOf(ws)).toEqual(["1× Be brief.", `1× ${RULE}`]);
});

test("in LEARNINGS.md a person's lines stay, their rewording stands, and what they delete stays deleted", async () => {
  const mine = "# Mine\n\n* Say hello.   \n\nSome prose.";
  const ws = await consolidated({ [LEARNINGS]: mine });
  expect(ws.read(LEARNINGS).startsWith(mine)).toBe(true);
  ws.edit(LEARNINGS, (text) => text.replace(/^- Give evrey.*\n/m, "").replace("times in UTC", "**all** times in UTC"));
  const edited = ws.read(LEARNINGS);
  for (const change of [
    () => {},
    () => ws.remove(".darwin"),
    () => ws.edit(ERRORS, (log) => log.replace("local time", "local tme")),
  ]) {
    change();
    expect(await rulesOf(ws)).toEqual(["1× Give **all** times in UTC."]);
    expect(ws.read(LEARNINGS).replace(/^<!-- darwin .*status=deleted.*\n/m, "")).toBe(edited);
  }
});

test("a line that a person made by copying one of Darwin's, marker and all, is theirs", async () => {
  const ws = await consolidated({ [ERRORS]: ZONE });
  ws.edit(LEARNINGS, (text) => text.replace(/^- Give times in UTC.(.*\n)/m, "- Name the host.$1$&"));
  const edited = ws.read(LEARNINGS);
  expect([await rulesOf(ws), ws.read(LEARNINGS)]).toEqual([["1× Give times in UTC."], edited]);
});

test("a person's words that only look like a secret survive an update of their line's marker", async () => {
  const ws = await consolidated({ [ERRORS]: ZONE });
  ws.edit(LEARNINGS, (text) => text.replace("Give times in UTC.", "Page with token=next_page_2 always."));
  await ws.json("correct", "--error", "Again.", "--fix", "Give times in UTC.");
  await ws.darwin("consolidate");
  expect(ws.read(LEARNINGS)).toMatch(/- Page with token=next_page_2 always\. <!-- .* count=2 /);
});

test("a new fix in an old entry replaces its rule", async () => {
  const ws = await consolidated({ [ERRORS]: ZONE });
  ws.edit(ERRORS, (log) => log.replace("Give times in UTC.", "Always say which zone is meant."));
  expect(await rulesOf(ws)).toEqual(["1× Always say which zone is meant."]);
  expect(ws.read(LEARNINGS)).not.toContain("UTC");
});

test.each([
  ["another bullet's label", "- Seen in: staging\n"],
  ["a later paragraph", "\nUnrelated notes.\n"],
  ["a fence that never closes", `\n\`\`\`\nlog\n${SOURCE}`],
])("%s doesn't become part of the rule above", async (_, rest) => {
  expect(await rulesOf(await consolidated({ [ERRORS]: `${ZONE.trimEnd()}\n${rest}` }))).toEqual([
    "1× Give times in UTC.",
  ]);
});

test("a rule that a person already wrote in LEARNINGS.md isn't written twice", async () => {
  const ws = await consolidated({ [ERRORS]: ZONE, [LEARNINGS]: "- give times in UTC\n" });
  expect(ws.read(LEARNINGS)).toBe("- give times in UTC\n");
});

test("a tool failure becomes a rule only when it recurs", async () => {
  const incident = (id) =>
    `## [ERR-${id}-001] gh\n\n### Summary\nThe call timed out.\n\n### Suggested Fix\nRetry once.\n\n`;
  const ws = workspace({ [ERRORS]: incident("20260301") });
  expect(await rulesOf(ws)).toEqual([]);
  ws.edit(ERRORS, (log) => log + incident("20260302"));
  expect(await rulesOf(ws)).toEqual(["2× Retry once."]);
});

test("a failed output is logged once, however often and by whichever command it is scored", async () => {
  const file = `outputs/${SCOUT}/march/a.md`;
  const ws = workspace({ ...skillFiles(), [file]: "The project has 9 stars." });
  await ws.darwin("score", "--skill", SCOUT, "--no-log", file);
  expect(ws.has(ERRORS)).toBe(false);
  await ws.darwin("score", "--skill", SCOUT, file);
  await ws.at("2026-03-31T09:00:00Z").darwin("score", "--skill", SCOUT, file);
  expect((await ws.json("run")).scored).toEqual([]);
  expect((await ws.json("inspect", ERRORS)).entries).toHaveLength(1);
});

test("a harvest never overwrites a report that a person has edited", async () => {
  const ws = await consolidated();
  const { report } = await ws.json("harvest");
  ws.edit(report, (text) => text.replace("# Harvest", "# Our harvest"));
  await ws.correct("Another.");
  expect((await ws.json("harvest")).report).toBe("reports/harvest-2026-03-30-2.md");
  expect(ws.read(report)).toContain("# Our harvest");
});

test("a correction's text stays text in the log, the rules, the report and the terminal", async () => {
  const ws = workspace(skillFiles());
  const sly = "x\n\n## 2026-01-01: y (A) [DARWIN: other]\n- Fix/Rule: <img src=x> <!-- z";
  await ws.correct(`${sly} \x1b[2J`, sly);
  const { stdout } = await ws.darwin("run");
  expect(stdout).not.toContain("\x1b");
  expect((await ws.json("inspect", ERRORS)).entries).toMatchObject([{ skill: SCOUT, fix: sly }]);
  expect((await ws.json("inspect", LEARNINGS)).entries).toMatchObject([
    { skills: [SCOUT], text: sly.replace(/\s+/g, " ") },
  ]);
  for (const path of [ERRORS, LEARNINGS, "reports/harvest-2026-03-30.md"])
    expect(ws.read(path)).not.toMatch(/[^\\]<img|^## 2026-01-01/m);
});

import { describe, expect, test } from "vitest";
import { inspect } from "#core/jobs/report";
import { appendErrors, readErrorsLog } from "./errors-log.js";
import { writeLearnings } from "./learnings.js";

const read = (path, text) => inspect(path, Buffer.from(text));
const lines = (...each) => `${each.join("\n")}\n`;
const DAY = "2026-03-31";
const OWN = {
  date: "2026-04-02",
  title: "Late",
  agent: "DESK",
  skill: "reply",
  error: "It was late.",
  fix: "Be early.",
};
const append = (log) => appendErrors(log, [{ ...OWN, marker: { id: "c-1" } }]);

/** Each log, with the date, error and fix of its entries. */
const LOGS = {
  "bare bullets": [
    lines("# Lessons", "- Cite it.", "- Round it,", "  always."),
    [
      [null, null, "Cite it."],
      [null, null, "Round it,\nalways."],
    ],
  ],
  "a numbered list": [
    lines("1. Cite it.", "2. Round it."),
    [
      [null, null, "Cite it."],
      [null, null, "Round it."],
    ],
  ],
  "bullets under categories": [
    lines(
      "# Lessons",
      "## Active rules",
      "> These hold now.",
      "### Git",
      "- Pull first.",
      "- Push last.",
      "### Error handling",
      "- **Error messages**: name the file.",
    ),
    [
      [null, null, "Git: Pull first."],
      [null, null, "Git: Push last."],
      [null, null, "**Error messages**: name the file."],
    ],
  ],
  "bullets under a day": [
    lines(`## ${DAY}`, "- Cite it.", "- Round it."),
    [
      [DAY, null, "Cite it."],
      [DAY, null, "Round it."],
    ],
  ],
  "categories under a day": [
    lines(`## ${DAY}`, "### Patterns", "- Cite it.", "### Gotchas", "- Round it."),
    [
      [DAY, null, "Cite it."],
      [DAY, null, "Round it."],
    ],
  ],
  "bullets nested under a day": [
    lines(`- ${DAY}`, "  - Cite it.", "  - Round it."),
    [
      [DAY, null, "Cite it."],
      [DAY, null, "Round it."],
    ],
  ],
  "dated bullets": [
    lines("# Lessons", `- ${DAY}: Cite it.`, `- [${DAY}] Guessed. Rule: look it up.`, `- Round it (${DAY})`),
    [
      [DAY, null, "Cite it."],
      [DAY, "Guessed.", "look it up."],
      [DAY, null, "Round it"],
    ],
  ],
  "bold-led bullets under a long heading": [
    lines(
      "## What the move to the new host showed",
      "- **Copy before you delete anything.** It is cheap.",
      "- **Time every step of it.** It drags.",
    ),
    [
      [null, null, "**Copy before you delete anything.** It is cheap."],
      [null, null, "**Time every step of it.** It drags."],
    ],
  ],
  "labels nested in bullets": [
    lines(
      "## Git",
      `- **${DAY} — Lost work**`,
      "  - Mistake: Forced a push.",
      "  - Rule: Pull first.",
      "- Mistake: Huge commit.",
      "  - Rule: Split it.",
    ),
    [
      [DAY, "Forced a push.", "Pull first."],
      [null, "Huge commit.", "Split it."],
    ],
  ],
  "pairs under a day": [
    lines(`## ${DAY}`, "- Pattern: Guessed.", "- Rule: Look.", "- Pattern: Rushed.", "- Rule: Wait."),
    [
      [DAY, "Guessed.", "Look."],
      [DAY, "Rushed.", "Wait."],
    ],
  ],
  "pairs on one line": [
    lines("# Lessons", "- **Mistake**: Guessed. **Rule**: Look.", "- **Mistake**: Rushed → Rule: Wait."),
    [
      [null, "Guessed.", "Look."],
      [null, "Rushed", "Wait."],
    ],
  ],
  "a list of rules": [
    lines("## Git", "- Rule: Pull first.", "- Rule: Push last."),
    [
      [null, null, "Git: Pull first."],
      [null, null, "Git: Push last."],
    ],
  ],
  "bold lines for headings": [
    lines(
      "# Lessons",
      `**${DAY}: Guess**`,
      "Mistake: Guessed.",
      "Rule: Look.",
      "",
      "**2026-04-01: Rush**",
      "Mistake: Rushed.",
      "Rule: Wait.",
    ),
    [
      [DAY, "Guessed.", "Look."],
      ["2026-04-01", "Rushed.", "Wait."],
    ],
  ],
  "a table whose header is repeated": [
    lines(
      "# Lessons",
      "| Mistake | Rule |",
      "|---|---|",
      "| Rushed. | Wait. |",
      "",
      "| Mistake | Rule |",
      "| Guessed. | Ask. |",
    ),
    [
      [null, "Rushed.", "Wait."],
      [null, "Guessed.", "Ask."],
    ],
  ],
  "a table": [
    lines(
      "# Lessons",
      "| Date | What went wrong | Rule to avoid it |",
      "|---|---|---|",
      "| YYYY-MM-DD | … | … |",
      `| ${DAY} | Used \`a | b\`. | Quote it. |`,
      "",
      `| ${DAY} | Rushed. | Wait. |`,
    ),
    [
      [DAY, "Used `a | b`.", "Quote it."],
      [DAY, "Rushed.", "Wait."],
    ],
  ],
  "rows with no head": [
    lines(
      "# Leçons",
      "",
      "Format : [date] | erreur | règle",
      "",
      `[${DAY}] | le port était fermé | tester le port`,
      `[${DAY}] | git | tirer avant`,
    ),
    [
      [DAY, "le port était fermé", "tester le port"],
      [DAY, null, "tirer avant"],
    ],
  ],
  "an instruction over prose": [
    lines(`## Never guess a figure (${DAY})`, "The count was made up."),
    [[DAY, "The count was made up.", "Never guess a figure"]],
  ],
  "an instruction over bullets": [
    lines("## Rule 1: Run the tests", "- All of them.", "- Each time."),
    [[null, null, "- All of them.\n- Each time."]],
  ],
  "a topic over prose": [
    lines("# Lessons", "## Time zones", "Reports are read in UTC."),
    [[null, null, "Reports are read in UTC."]],
  ],
  "a story, then its rule": [
    lines(`## ${DAY}: slow page`, "- It took a minute.", "- Nobody timed it.", "- Rule: Time it."),
    [[DAY, "- It took a minute.\n- Nobody timed it.", "Time it."]],
  ],
  "sections under a session": [
    lines(
      `## ${DAY} — Upgrade session`,
      "### The old flag is gone in version two",
      "It fails.",
      "Fix: Drop it.",
      "### Paths are now relative to the root",
      "Mind the slash.",
    ),
    [
      [DAY, "It fails.", "Drop it."],
      [DAY, null, "Mind the slash."],
    ],
  ],
  "subheadings for labels": [
    lines(
      "## Slow page",
      "### ❌ Problem",
      "It took a minute.",
      "### Timeline",
      "At noon.",
      "### ✅ Solution",
      "Added an index.",
      "### Prevention",
      "Time each query.",
    ),
    [[null, "It took a minute.", "Time each query."]],
  ],
  "top-level headings": [
    lines(`# ${DAY} Guess`, "Mistake: Guessed.", "Rule: Look.", "# 2026-04-01 Rush", "Mistake: Rushed.", "Rule: Wait."),
    [
      [DAY, "Guessed.", "Look."],
      ["2026-04-01", "Rushed.", "Wait."],
    ],
  ],
  "a resolution with bookkeeping": [
    lines(
      "## [ERR-20260331-001] build",
      "### Summary",
      "It broke.",
      "### Resolution",
      `- **Resolved**: ${DAY}`,
      "- **Notes**: Pinned it.",
    ),
    [[DAY, "It broke.", "Pinned it."]],
  ],
  "a closing date with no day": [
    lines("### Slow", "- **Symptom:** Slow.", "- **Fix:** Cache it. — 2026-04 (v2)"),
    [[null, "Slow.", "Cache it."]],
  ],
  "front matter, contents and an index": [
    lines(
      "---",
      "title: Errors",
      "---",
      "# Errors",
      "- [Slow](#slow)",
      "## Index",
      "| Id | Date |",
      "|--|--|",
      `| E001 | ${DAY} |`,
      "## Log",
      "### [E001] Slow",
      `**日期**：${DAY}`,
      "**錯誤訊息**：很慢",
      "",
      "**預防措施**：",
      "- 先量測",
    ),
    [[DAY, "很慢", "- 先量測"]],
  ],
  "entries straight after the guide": [
    lines(
      "# Lessons",
      "## Format",
      "- **Mistake:** the slip",
      "- **Rule:** the cure",
      "",
      "---",
      "",
      "- Cite it.",
      `### ${DAY} Rush`,
      "Rule: Wait.",
    ),
    [
      [null, null, "Cite it."],
      [DAY, null, "Wait."],
    ],
  ],
  "only a guide": [
    lines(
      "# Lessons",
      "",
      "Add an entry when:",
      "",
      "- You slip twice.",
      "",
      "Rules:",
      "",
      "- Keep each entry short.",
      "- Prune often.",
      "",
      "## How to use this file",
      "1. Read it.",
      "## Entries",
      "(none yet)",
    ),
    [],
  ],
  "topics, some of them long": [
    lines("## Git", "- Pull first.", "## Running the tests on the build machine", "- Warm it.", "- Time it."),
    [
      [null, null, "Git: Pull first."],
      [null, null, "Warm it."],
      [null, null, "Time it."],
    ],
  ],
  "only a format in a code span, and legends": [
    lines(
      "# Journal",
      "",
      "Add entries for:",
      "- A surprise",
      "",
      "Format: `## YYYY-MM-DD - [Title]",
      "**Learning:** [Insight]",
      "**Action:** [Next step]`",
      "## Priority levels",
      "| Level | Meaning |",
      "|-|-|",
      "| high | Soon |",
    ),
    [],
  ],
  "a dated story under a template": [
    lines(
      "## Template entry",
      "**Symptom**: what broke",
      "**Fix**: what helped",
      "## Never guess a figure",
      `- ${DAY}: Guessed.`,
      "- Rule: Look.",
    ),
    [[DAY, `- ${DAY}: Guessed.`, "Look."]],
  ],
  "only templates": [
    lines(
      "# Errors",
      "### [Datum] — Beispiel",
      "**Regel:** Frag nach.",
      "## Short name",
      "- Mistake: [what]",
      "- Rule: <how>",
      "## Testing",
      "- None yet",
    ),
    [],
  ],
  "a template with a fence inside its fence": [
    lines(
      "## 格式",
      "```markdown",
      "## [ERR-YYYYMMDD-XXX] name",
      "### Error",
      "```",
      "the message",
      "```",
      "### Suggested Fix",
      "a cure",
      "```",
    ),
    [],
  ],
};

describe.each(Object.entries(LOGS))("a log of %s", (_, [log, expected]) => {
  test("gives its entries and no warning", () => {
    const { entries, warnings } = read("ERRORS.md", log);
    expect(entries.map(({ date, error, fix }) => [date, error, fix])).toEqual(expected);
    expect(warnings).toEqual([]);
  });

  test("reads the same in UTF-16 with CRLF", () => {
    expect(inspect("ERRORS.md", Buffer.from(`\ufeff${log.replaceAll("\n", "\r\n")}`, "utf16le"))).toEqual(
      read("ERRORS.md", log),
    );
  });

  test("reads as before once Darwin has added to it", () => {
    expect(readErrorsLog(append(log)).entries).toMatchObject([...readErrorsLog(log).entries, OWN]);
  });
});

test.each([
  ["a bullet", "- Round it."],
  ["a row", `[${DAY}] | gave nine decimal places | Round it.`],
  ["a subheading", "### Long figure\n**Mistake:** Nine places.\n**Rule:** Round it."],
  ["a pair of labels", "- Mistake: Nine places.\n- Rule: Round it."],
])("%s added below Darwin's entry is an entry of its own", (_, added) => {
  expect(read("ERRORS.md", `${append("")}${added}\n`)).toMatchObject({
    entries: [OWN, { skill: null, agent: null, fix: "Round it." }],
    warnings: [],
  });
});

test.each([
  ["31. März 2026", "**Fehler:**", "**Regel:**"],
  ["31 mars 2026", "Erreur :", "Règle :"],
  ["31 de marzo de 2026", "- Problema:", "- Solución:"],
  ["31 de março de 2026", "- **Erro**:", "- **Prevenção**:"],
  ["2026年3月31日", "- 问题：", "- 解决方案："],
  ["2026/03/31", "**何が起きたか**:", "**ルール（暫定）**:"],
  ["2026년 3월 31일", "- **증상**:", "- **교훈**:"],
  ["31 марта 2026 г.", "ОШИБКА:", "ПРАВИЛО:"],
  ["Tue, 31 Mar 2026", "❌ **Wrong:**", "**✅ Do instead:**"],
  [`${DAY} (UTC)`, "**Problem** —", "**Our solution:**"],
])("a date written %s, with the labels %s and %s", (date, error, fix) => {
  expect(read("ERRORS.md", lines(`## ${date} — Title`, `${error} A.`, `${fix} B.`))).toMatchObject({
    entries: [{ date: DAY, title: "Title", error: "A.", fix: "B." }],
    warnings: [],
  });
});

test.each([
  ["(APRIL)", "Error", "APRIL"],
  ["(Claude Code)", "Error", "Claude Code"],
  ["(CS1525)", "Error", null],
  ["(Option A)", "Error", null],
  ["(React)", "Symptom", null],
])("a title that ends in %s, over %s and Fix, has the agent %s", (brackets, label, agent) => {
  const { entries } = read("ERRORS.md", lines(`## ${DAY}: Broke ${brackets}`, `- ${label}: A.`, "- Fix: B."));
  expect(entries).toMatchObject([{ agent, title: agent ? "Broke" : `Broke ${brackets}` }]);
});

const ERR = "## [ERR-20260331-001] build\n### Summary\nIt broke.\n### Suggested Fix\nPin it.\n";

test.each([
  [ERR, true, 1],
  [`${ERR}### Metadata\n- Recurrence-Count: 4\n`, true, 4],
  [`${ERR}### Recurrence\nAgain.\n### Recurrence\nAnd again.\n`, true, 3],
  [`${ERR}### Context\nThe user corrected me.\n`, false, 1],
  [ERR.replace("build", "build [DARWIN: ship]"), false, 1],
  [`## ${DAY} - Crash\n- **Issue:** Null.\n- **Resolution:** Guarded.\n`, true, 1],
  ["# Errors\n### Crash\n- Symptom: Null.\n- Cause: Race.\n- Fix: Lock.\n", true, 1],
  ["# Lessons\n### Crash\n- Symptom: Null.\n- Cause: Race.\n- Fix: Lock.\n", false, 1],
  [`## ${DAY}: Build failed\n- Error: It failed.\n- Fix/Rule: Test first.\n`, false, 1],
  ["## Build\n**What didn't work:** A.\n**What worked:** B.\n", false, 1],
])("an incident is told from a correction, and its repeats are counted (%#)", (log, incident, occurrences) => {
  expect(readErrorsLog(log).entries).toMatchObject([{ incident, occurrences }]);
});

test("a person's learnings count one to a section, and read the same beside Darwin's lines", () => {
  const file = lines(
    ...["# Learnings", "- Answer first. [DARWIN: reply]", "- ~~Sign each reply.~~"],
    ...["## [LRN-20260331-001] correction", "### Summary", "Dates were local.", "### Suggested Action", "Use", "UTC."],
    ...["### Metadata", "- Tags: time", `## ${DAY} - short`, "- Summary: Keep it short", "- Status: superseded"],
    ...["### L-003: [OBSOLETE] Old host", "- **Action**: Use the old host."],
  );
  const theirs = [
    { text: "Answer first.", skills: ["reply"] },
    { text: "~~Sign each reply.~~", obsolete: true },
    { text: "Use UTC.", date: DAY },
    { text: "Keep it short", obsolete: true },
    { text: "Use the old host.", obsolete: true },
  ];
  const { entries } = read("LEARNINGS.md", file);
  expect(entries).toMatchObject(theirs);
  expect(entries.filter(({ obsolete }) => obsolete)).toHaveLength(3);
  const rules = new Map([["r-1", { text: "Rule: cite it.", skills: [], marker: { id: "r-1" } }]]);
  expect(read("LEARNINGS.md", writeLearnings(file, rules, true))).toMatchObject({
    entries: [...entries, { id: "r-1", text: "Rule: cite it." }],
    warnings: [],
  });
});

const ROW = `| ${DAY} | Scout + Quill (via Router) | Read a \\| b | \`a.ts\` (new, long), app/(shop)/b.ts | Done | twice |`;
const DONE = {
  date: DAY,
  agents: ["Scout", "Quill"],
  action: "Read a | b",
  files: ["a.ts", "app/(shop)/b.ts"],
  outcome: "Done | twice",
};
const HEAD = "| Date | Agent | Action | Files | Outcome |";

test.each([
  ["no head", lines(ROW, ROW)],
  ["its rule in the middle", lines("# Log", HEAD, ROW, "|---|---|---|---|---|", "", ROW)],
  [
    "another table and a template row",
    lines(
      HEAD,
      "|-|-|-|-|-|",
      "| YYYY-MM-DD | Name | | | |",
      ROW,
      ROW,
      "## Decisions",
      "| Date | Decision |",
      "|-|-|",
      `| ${DAY} | Ship |`,
    ),
  ],
])("an activity log with %s has one entry to a row", (_, log) => {
  expect(read(".agents/PROJECT.md", log)).toEqual({ kind: "activity", entries: [DONE, DONE], warnings: [] });
});

test("an activity log's columns go by their names, and a row with no date is kept with a warning", () => {
  expect(read("PROJECT.md", lines("| Agent | Date | Result |", "|-|-|-|", "| Scout | today | Done |"))).toMatchObject({
    entries: [{ date: null, agents: ["Scout"], action: null, files: [], outcome: "Done" }],
    warnings: [expect.stringMatching(/^line 3: "today" is not one clear day/)],
  });
});

test("a journal has one entry to a dated heading, whatever is under it", () => {
  const journal = lines(
    `## ${DAY} - Cache (Option A)`,
    "**Learning:** Slow.",
    "**Action:** Cache it.",
    "## 2026-04-01",
    "### Scope",
    "- One.",
    "- Two.",
  );
  expect(read(".jules/bolt.md", journal)).toMatchObject({
    kind: "journal",
    entries: [
      { date: DAY, title: "Cache (Option A)", text: "**Learning:** Slow.\n**Action:** Cache it.", lesson: "Cache it." },
      { date: "2026-04-01", title: null, text: "### Scope\n- One.\n- Two." },
    ],
  });
});

const TREND = lines("| Date | EFS | Grade | Coverage | Quality |", "|-|-|-|-|-|", `| ${DAY} | 61 | C | 57.5 | – |`);

test("an ecosystem file has one entry to a row of its trend", () => {
  expect(read("ECOSYSTEM.md", TREND).entries).toMatchObject([
    { date: DAY, efs: 61, grade: "C", coverage: 57.5, quality: null },
  ]);
});

test.each([
  ["errors", ERR],
  ["errors", append("")],
  ["learnings", ERR.replace("ERR", "LRN")],
  ["activity", lines(ROW)],
  ["ecosystem", TREND],
  ["journal", `## ${DAY} - Cache\n**Learning:** Slow.\n**Action:** Cache it.\n`],
  ["skill", "---\nname: a\ndescription: b\n---\nDo it.\n"],
])("a file whose name says nothing is known as %s by its content", (kind, text) => {
  expect(read("notes.md", text).kind).toBe(kind);
});

test("a file whose content says nothing either is refused", () => {
  expect(() => read("notes.md", "# Shopping\n- Milk\n")).toThrow("--kind");
});

import { describe, expect, test } from "vitest";
import { appendErrors, readErrorsLog, readLearnings, writeLearnings } from "#core/formats";

const OWN = { date: "2026-04-02", title: "Late", agent: null, skill: null, error: "It was late.", fix: "Be early." };

/** Also checks that the log reads the same once Darwin has added to it. */
function read(log) {
  const { entries, warnings } = readErrorsLog(log);
  expect(readErrorsLog(appendErrors(log, [{ ...OWN, marker: { id: "c-1" } }])).entries).toMatchObject([
    ...entries,
    OWN,
  ]);
  return {
    told: entries.map(({ error, fix }) => [error, fix]),
    fixes: entries.map(({ fix }) => fix),
    warned: warnings.map(({ line }) => line),
  };
}
const learnt = (file) => readLearnings(file).entries.map(({ text, obsolete }) => (obsolete ? [text] : text));

describe("a bullet keeps what stands over it", () => {
  const EDIT = "- Edit generated files.";
  const DONT = "Don't edit generated files.";
  const NEVER = "Never edit generated files.";

  test.each([
    [`## Don't\n${EDIT}`, [DONT]],
    [`## ❌ DON’Ts\n${EDIT}`, [DONT]],
    [`## What not to do\n${EDIT}`, [DONT]],
    [`## Mistakes to avoid\n${EDIT}`, [DONT]],
    [`## Avoid\n${EDIT}\n- Global state`, [DONT, "Avoid: Global state"]],
    [`## Never do\n${EDIT}`, [NEVER]],
    [`## Never do these things\n${EDIT}`, [NEVER]],
    [`## Things you should never do\n${EDIT}`, [NEVER]],
    ["## Never\nEdit generated files.", [NEVER]],
    [`## Anti-patterns\n${EDIT}\n- No tests`, ["Avoid: Edit generated files.", "Avoid: No tests"]],
    ["## Things we tried that did not work\n- Raising the limit.", ["Avoid (it did not work): Raising the limit."]],
    ["## What didn't work\n- Raising the limit.", ["Avoid (it did not work): Raising the limit."]],
    ["## Niemals\n- Dateien löschen.", ["Niemals: Dateien löschen."]],
    [`Never:\n${EDIT}`, [NEVER]],
    [`You must never:\n${EDIT}`, [NEVER]],
    [`Never do the following:\n\n${EDIT}`, [NEVER]],
    [`**Don't:**\n${EDIT}\n\n**Do:**\n- Cite it.`, [DONT, "Cite it."]],
    [`Do:\n- Cite it.\nDon't:\n${EDIT}\nAlways:\n- Round it.`, ["Cite it.", DONT, "Round it."]],
    [`- Never:\n  ${EDIT}\n  - Guess.\n- Cite it.`, [NEVER, "Never guess.", "Cite it."]],
    [`## Git\nNever:\n${EDIT}`, [`Git: ${NEVER}`]],
    [`## Git\n**Anti-patterns:**\n${EDIT}`, ["Git: Avoid: Edit generated files."]],
    [`## Git\nThese have all cost us time.\n\n**Don't:**\n${EDIT}\n- Guess.`, [`Git: ${DONT}`, "Git: Don't guess."]],
    [
      `## Don't\n### Git\n${EDIT}\n### Instead\n- Cite it.\n## General\n- Round it.`,
      [`Git: ${DONT}`, "Cite it.", "Round it."],
    ],
    [`## Things to avoid in Git\n${EDIT}`, [`Git: ${DONT}`]],
    ["## Don't\n- Never guess.\n- No force pushes.", ["Never guess.", "No force pushes."]],
    ["## Don't\n- Edit files that you don't own.", ["Don't edit files that you don't own."]],
    ["## Anti-patterns\n### Use one big lock\nIt is slow.", ["Avoid: Use one big lock"]],
    ["## Anti-patterns\n### Global state\nIt is slow.", ["Avoid: Global state. It is slow."]],
    ["## Anti-patterns\n### Global state\nProblem: Slow.\nFix: Pass it in.", ["Pass it in."]],
    ["## Avoid\n- Always pin it.\n- Use pnpm instead.", ["Always pin it.", "Use pnpm instead."]],
    [`## Avoid these patterns\n${EDIT}`, [DONT]],
    ["Never:\n\n**Go**\n- Guess.\n\n**C**\n- Cast.", ["Go: Never guess.", "C: Never cast."]],
    ["**Go**\n\nNever:\n- Guess.\n\n**C**\n- Cast.", ["Go: Never guess.", "C: Cast."]],
    ["Here is what we found:\n- Cite it.", ["Cite it."]],
    ["## Never guess\nIt went badly.", ["Never guess"]],
    ["## Do's and Don'ts\n- Cite it.", ["Cite it."]],
    ["## Patterns & anti-patterns\n- Cite it.", ["Cite it."]],
    ["## How to avoid\n- Cite it.", ["Cite it."]],
    ["## Python\n- Use 4 spaces.\n## YAML\n- Use 2 spaces.", ["Python: Use 4 spaces.", "YAML: Use 2 spaces."]],
    ["## Python rules\n- Use 4 spaces.\n- Pin Python.", ["Python: Use 4 spaces.", "Pin Python."]],
    ["**Python**\n- Use 4 spaces.\n\n**YAML:**\n- Use 2 spaces.", ["Python: Use 4 spaces.", "YAML: Use 2 spaces."]],
    ...["Lessons learned", "General", "Active rules", "2026-03-31", "Session 4", "March 2026"].map((heading) => [
      `## ${heading}\n- Cite it.`,
      ["Cite it."],
    ]),
  ])("%j", (body, rules) => {
    expect(read(`# Errors\n\n${body}\n`)).toMatchObject({ fixes: rules, warned: [] });
    expect(learnt(`# Learnings\n\n${body}\n`)).toEqual(rules);
  });

  test.each(["", "# Lessons\n"])("under Mistakes it is an error, unless it is advice (%#)", (title) => {
    const log = `${title}## Mistakes\n- Hard-coded the port.\n- Skip the tests.\n- Never ran it.\n- Always pull first.\n`;
    expect(read(log).told).toEqual([
      ["Hard-coded the port.", null],
      ["Skip the tests.", null],
      ["Never ran it.", null],
      [null, "Always pull first."],
    ]);
    expect(learnt(log)[0]).toBe("Mistake to avoid: Hard-coded the port.");
  });

  test("under Pitfalls it is an error, unless it says what to do", () => {
    const log = "# Lessons\n## Pitfalls\n- Editing the lockfile.\n- Use pnpm.\n";
    expect(read(log).fixes).toEqual([null, "Use pnpm."]);
    expect(learnt(log)).toEqual(["Pitfall: Editing the lockfile.", "Use pnpm."]);
  });

  test.each(["Retired rules", "Obsolete", "Archive", "Archived (2025)", "No longer valid", "Old rules"])(
    "under %s it is obsolete",
    (heading) => {
      const file = `# Learnings\n## ${heading}\n- Sign it.\n### Git\n- Push.\n## Deprecated APIs\n- Use v2.\n`;
      expect(learnt(file)).toEqual([["Sign it."], ["Git: Push."], "Deprecated APIs: Use v2."]);
    },
  );
});

describe("no fix comes from", () => {
  test.each(["TBD", "N/A", "?", "none", "-", "Same as above.", "_See above_", "(none yet)", "TODO: ask", "[fix]"])(
    "the placeholder %s",
    (value) => {
      for (const log of [
        `## 2026-03-31: Slow\n- Error: Guessed.\n- Fix/Rule: ${value}\n`,
        `# Lessons\n## Slow\nGuessed.\n\n**Fix:** ${value}\n`,
        `# Lessons\n- Guessed. Rule: ${value}\n`,
      ])
        expect(read(log).told).toEqual([["Guessed.", null]]);
    },
  );

  test.each([
    "## Contacts\n- Maria (on call Mondays)",
    "## Background\nThis project was started in 2024 by two people.",
    "## TODO\n- [ ] Add tests\n- [x] Use the new host\n- 2026-05-01: Ship it\n### Later\n- [ ] Rename it",
    "## Links\n- [Runbook](https://example.com)",
    "## References\n- The style guide",
  ])("%j", (section) => {
    for (const title of ["Errors", "Lessons"])
      expect(read(`# ${title}\n${section}\n`)).toMatchObject({ told: [], warned: [] });
  });

  test.each([
    "## Office\nThe team sits in Lisbon.",
    "- Build failed on Monday.",
    "## 2026-03-31\n- Hard-coded the port.",
  ])("%j, which is no advice", (text) => expect(read(`# Errors\n${text}\n`).fixes).toEqual([null]));
});

test.each(["None of the tests may be skipped.", "The lockfile has to be updated.", "Add a retry below the call."])(
  "%j is no placeholder",
  (fix) => expect(read(`## 2026-03-31: Slow\n- Error: A.\n- Fix/Rule: ${fix}\n`).fixes).toEqual([fix]),
);

describe("a git conflict", () => {
  const entry = (word) => `## 2026-03-31: ${word}\n- Error: Did ${word}.\n- Fix/Rule: Do ${word}.\n`;

  test.each(["", `||||||| base\n${entry("old")}`])("is read on both sides, with a warning (%#)", (base) => {
    const log = `${entry("x")}<<<<<<< HEAD\n${entry("y")}${base}=======\n${entry("z")}>>>>>>> main\n`;
    for (const ending of ["\n", "\r\n"])
      expect(read(log.replaceAll("\n", ending))).toMatchObject({ fixes: ["Do x.", "Do y.", "Do z."], warned: [4] });
  });

  test("leaves no marker in a learning", () => {
    const file = "- Do x.\n<<<<<<< HEAD\n- Do y.\n=======\n- Do z. <!-- darwin v1 id=r-1 -->\n>>>>>>> main\n";
    expect(learnt(file)).toEqual(["Do x.", "Do y.", "Do z."]);
  });

  test("is not one that a fence quotes, or an underlined heading", () => {
    const log = `Lessons\n=======\n${entry("x")}\n\`\`\`\n<<<<<<< HEAD\n=======\n>>>>>>> main\n\`\`\`\n`;
    expect(read(log)).toMatchObject({ fixes: ["Do x."], warned: [] });
  });
});

describe("under a heading that could be a guide's", () => {
  const PAIR = "- Error: Said done early.\n- Rule: Say done only after tests pass.\n";

  test.each(["Status", "Format", "Summary", "Links", "Status\n### Early"])("labels are read: %j", (heading) => {
    expect(read(`# Errors\n## ${heading}\n${PAIR}`)).toMatchObject({
      told: [["Said done early.", "Say done only after tests pass."]],
      warned: [],
    });
  });

  test("an example is not", () => {
    expect(read(`# Errors\n## Example entry\n${PAIR}`)).toMatchObject({ told: [], warned: [] });
  });

  test("bare advice gets a warning, and is read once it is labelled", () => {
    expect(read("## Format\n- Use two decimals for money.\n")).toMatchObject({ told: [], warned: [2] });
    expect(read("## Format\n- Rule: Use two decimals.\n")).toMatchObject({ fixes: ["Use two decimals."], warned: [] });
  });
});

test.each([
  Array.from({ length: 40 }, (_, depth) => `${"  ".repeat(depth)}- Cite it.`).join("\n"),
  `${"- ".repeat(5000)}Cite it.`,
  `- ${"> ".repeat(5000)}Cite it.`,
])("deep nesting hides nothing after it (%#)", (nested) => {
  const { fixes, warned } = read(`# Lessons\n${nested}\n- Round it.\n`);
  expect([fixes.at(-1), warned]).toEqual(["Round it.", []]);
});

describe("one of Darwin's lines", () => {
  const MARK = "<!-- darwin v1 id=r-1 -->";
  const rule = (id, text) => [id, { text, skills: [], marker: { id } }];

  test.each([
    `- ~~Cite it.~~ [DARWIN: reply] ${MARK}`,
    `- ~~Cite it. [DARWIN: reply] ${MARK}~~`,
    `~~- Cite it. ${MARK}~~`,
    `- ~~Cite it.~~ (too slow) ${MARK}`,
    `- [OBSOLETE] Cite it. ${MARK}`,
    `- **[Obsolete]** Cite it. ${MARK}`,
    `- Cite it. ${MARK} [OBSOLETE]`,
    `## Retired rules\n- Cite it. ${MARK}`,
  ])("is obsolete as %j, until the rule is brought back", (line) => {
    expect(learnt(`${line}\n`)).toEqual([["Cite it."]]);
    expect(learnt(writeLearnings(`${line}\n`, new Map([rule("r-1", "Cite it.")]), true))).toEqual(["Cite it."]);
  });

  test("is not obsolete when a word of it is struck out", () => {
    expect(learnt(`- ~~Always~~ Never sign. ${MARK}\n`)).toEqual(["~~Always~~ Never sign."]);
  });

  test.each(["Tag old pages [OBSOLETE].", "Tag them `[OBSOLETE]`.", "~~Struck~~", "Drop v1 (deprecated)."])(
    "is not obsolete for its own words %j, nor for the heading before it",
    (text) => {
      const file = `# Archive\n- Old. ${MARK}\n`;
      expect(learnt(writeLearnings(file, new Map([rule("r-2", text)]), true))).toEqual([["Old."], text]);
    },
  );
});

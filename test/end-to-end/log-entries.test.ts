import { expect, test } from "vitest";
import { ERRORS, entry, LEARNINGS, workspace } from "../support/workspace.js";

const FORM = "## YYYY-MM-DD: Title\n- Error: What happened\n- Fix/Rule: What to do\n";
const fenced = (text) => `\`\`\`markdown\n${text}\`\`\`\n`;
const FIX = "Quote prices in the customer's currency.";
const REAL = entry("2026-03-02", "Wrong currency.", FIX, null);

test.each([
  ["a fenced form", `Use this form:\n\n${fenced(FORM)}`],
  ["no colon", `Always copy the block below.\n\n${fenced(FORM)}`],
  ["a bullet", `- Use this form:\n\n${fenced(FORM).replace(/^/gm, "  ")}`],
  ["bold words", `**Write every mistake down like this:**\n${fenced(FORM)}`],
  ["an indented form", `Use this form:\n\n${FORM.replace(/^/gm, "    ")}`],
  ["a form in a comment", `Use this form:\n\n<!--\n${FORM}-->\n`],
  ["a bare form", `Use this form:\n\n${FORM}`],
  ["a heading", `## Always log mistakes like this\n\n${fenced(FORM)}`],
  ["a heading and a lead-in", `## For agents\n\nUse this form:\n\n${fenced(FORM)}`],
  ["steps under a heading", "## Adding a lesson\n\n1. Copy the template above.\n2. Fill in every field."],
  ["a filled-in form", `Keep to this shape:\n\n${fenced(entry("2026-01-01", "Late.", "Be early.", null))}`],
])("the words that introduce %s are no entry", async (_, guide) => {
  const ws = workspace({ [ERRORS]: `# Lessons\n\n${guide}\n\n${REAL}`, [LEARNINGS]: `# Learnings\n\n${guide}` });
  expect(await ws.json("inspect", ERRORS)).toMatchObject({ entries: [{ fix: FIX }], warnings: [] });
  expect(await ws.json("inspect", LEARNINGS)).toMatchObject({ entries: [], warnings: [] });
  expect((await ws.json("consolidate")).rules).toMatchObject([{ text: FIX }]);
});

test.each([
  ["a paragraph cut off from its code", "Always run this first:\n\n```sh\nmake\n```\n", /not read: give each entry/],
  ["a bullet with a form that has no labels", `- Use this form:\n  \`\`\`\n  - [date] lesson\n  \`\`\`\n`, /not read/],
  ["an entry after Example:", `Example:\n\n${entry("2026-01-01", "Late.", "Be early.", null)}`, /an example/],
  ["an entry under Example", `## Example\n\n#${entry("2026-01-01", "Late.", "Be early.", null)}`, /an example/],
  ["an entry titled Example", "## 2026-01-01: Example entry\n- Error: Late.\n- Fix/Rule: Be early.\n", /an example/],
])("%s makes no rule, and gets a warning", async (_, text, warning) => {
  const { entries, warnings } = await workspace({ [ERRORS]: `# Lessons\n\n${text}\n${REAL}` }).json("inspect", ERRORS);
  expect([entries, warnings]).toMatchObject([[{ fix: FIX }], [expect.stringMatching(warning)]]);
});

const RULE = "Run the migration tests against a real database.";
const WHY = "A mock hid a broken migration.";
const memory = (front, body) => `---\nname: Real database\n${front}\n---\n\n${body}\n`;
const BODY = `${RULE}\n\n**Why:** ${WHY}`;

test.each([
  ["feedback_db.md", memory("description: No mocks\ntype: feedback", BODY)],
  ["feedback_skill_tests.md", memory("description: No mocks\nmetadata:\n  type: feedback", `# Tests\n\n${BODY}`)],
  ["db.md", memory('description: Tests: no mocks\ntype: "feedback"', BODY).replaceAll("\n", "\r\n")],
  ["db.md", memory("type: feedback", `## Rule\n${RULE}\n\n## Why\n${WHY}`)],
  ["db.md", memory(`description: ${WHY}\ntype: feedback`, RULE)],
  ["db.md", memory("type: feedback", `Mocks drifted.\n\n**Rule:** ${RULE}\n\nWhy: ${WHY}`)],
])("Claude Code's memory of feedback in %s is one correction", async (name, text) => {
  const ws = workspace({ [`memory/${name}`]: text, "darwin.yaml": `errorLogs: [memory/${name}]\n` });
  expect(await ws.json("inspect", `memory/${name}`)).toEqual({
    kind: "errors",
    entries: [{ date: null, title: "Real database", agent: null, skill: null, error: WHY, fix: RULE }],
    warnings: [],
  });
  await ws.json("correct", "--error", "Wrong currency.", "--fix", FIX);
  ws.remove(".darwin");
  expect((await ws.json("consolidate")).rules.map(({ text }) => text).sort()).toEqual([FIX, RULE]);
});

test("a memory's rule keeps the limits of how to apply it", async () => {
  const text = memory("type: feedback", `${BODY}\n\n**How to apply:**\n- In CI only.\n- Start Postgres.`);
  const ws = workspace({ "db.md": text, "darwin.yaml": "errorLogs: [ERRORS.md, db.md]\n" });
  expect((await ws.json("consolidate")).rules).toMatchObject([
    { text: `${RULE} How to apply: In CI only. Start Postgres.` },
  ]);
});

test("a memory of another type is neither a skill nor a correction", async () => {
  const ws = workspace({ "role.md": memory("description: A data scientist\ntype: user", "Knows R.") });
  expect(await ws.darwin("inspect", "role.md")).toMatchObject({ status: 2, stderr: expect.stringContaining('"user"') });
});

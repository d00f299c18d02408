import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "#core/base";
import { INSPECTABLE_KINDS, inspect } from "#core/jobs/report";
import { decode, oneLine } from "#core/text";
import { awkwardText, SEEDED } from "../../../test/support/arbitraries.js";
import { appendErrors, readErrorsLog } from "./errors-log.js";
import { readLearnings, writeLearnings } from "./learnings.js";

const words = awkwardText.map((text) => text.trim()).filter(Boolean);
const readLog = (text) => inspect("ERRORS.md", Buffer.from(text));

test("any bytes decode to a text that encodes to the same bytes", () => {
  const marks = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  fc.assert(
    fc.property(marks, fc.uint8Array(), (mark, rest) => {
      const bytes = Buffer.from([...mark, ...rest]);
      const { text, encode } = decode(bytes);
      expect(Buffer.from(encode(text))).toEqual(bytes);
    }),
    SEEDED,
  );
});

test("bytes that don't decode survive lines added around them, and words added to their line", () => {
  const byte = fc.constantFrom(0x0a, 0x0d, 0x20, 0x41, 0x00, 0xc3, 0xa9, 0xe9, 0xe2, 0x80, 0xd8, 0xdc);
  fc.assert(
    fc.property(fc.array(byte, { maxLength: 40 }), fc.boolean(), (list, isWide) => {
      const write = (text) => Buffer.from(text, isWide ? "utf16le" : "utf8");
      const body = Buffer.from(isWide && list.length % 2 ? list.slice(1) : list);
      const { text, encode } = decode(Buffer.concat([write("\ufeff"), body]));
      expect(Buffer.from(encode(`é\n${text}\né`))).toEqual(Buffer.concat([write("\ufeffé\n"), body, write("\né")]));
      expect(Buffer.from(encode(`${text} é`))).toEqual(Buffer.concat([write("\ufeff"), body, write(" é")]));
    }),
    SEEDED,
  );
});

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const encodings = fc.constantFrom(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  utf16,
  (text) => utf16(text).swap16(),
  (text) => Buffer.from(text.replace(/[^\t-\xff]/gu, "?"), "latin1"),
);
const endings = fc.constantFrom("\n", "\r\n", "\r");

const LOG_LINES = [
  ...[
    "",
    "",
    "---",
    "```",
    "<!--",
    "-->",
    "<?",
    "Prose.",
    "# Lessons",
    "## Format",
    "## Git",
    "## 2026-01-02",
    "### Fix",
  ],
  ...["## 2026-01-01: x (A) [DARWIN: other]", "# 2026-01-03 Slow", "### Never guess a figure", "### Summary"],
  ...["## [ERR-20260101-001] build", "- A lesson.", "  - Rule: nested", "- Error: a", "- Fix/Rule: b", "**Rule:**"],
  ...["**Mistake:** c — 2026-01-04", "| Date | Mistake | Rule |", "|-|-|-|", "| 2026-01-05 | d | e |", "2026-01-06: f"],
  ...["## Don't", "Never:", "## Status", "## TODO", "## Archive", "<<<<<<< HEAD", "||||||| a", "=======", ">>>>>>> b"],
  ...["• g", "&#233; &#38;", "h\u00a0i", "\\🌱", "问题：错"],
];
const logText = fc.array(fc.constantFrom(...LOG_LINES), { maxLength: 16, size: "max" }).map((each) => each.join("\n"));
const anyWords = fc
  .oneof(awkwardText, logText, fc.string({ unit: "grapheme" }))
  .map((text) => text.trim())
  .filter(Boolean);

test("an entry appended to any log reads back as it was written, and changes no earlier byte or entry", () => {
  const file = fc.tuple(fc.oneof(awkwardText, logText), endings, encodings);
  fc.assert(
    fc.property(
      file,
      anyWords,
      anyWords,
      fc.constantFrom("APRIL", null),
      ([log, ending, toBytes], error, fix, agent) => {
        const before = toBytes(`é\n\n${log}`.replaceAll("\n", ending));
        const { text, encode } = decode(before);
        const entry = { date: "2026-03-30", title: oneLine(error), agent, skill: "scout", error, fix };
        const after = Buffer.from(encode(appendErrors(text, [{ ...entry, marker: { id: "c-1" } }])));
        expect(after.subarray(0, before.length).equals(before)).toBe(true);
        expect(readErrorsLog(decode(after).text).entries).toMatchObject([
          ...readErrorsLog(text).entries,
          { ...entry, marker: { id: "c-1" }, incident: false },
        ]);
      },
    ),
    { ...SEEDED, numRuns: 1000 },
  );
});

test("a title that ends in full-width brackets names no agent", () => {
  const entry = { date: "2026-03-30", title: "日期错误（时区）", agent: null, skill: null, error: "错", fix: "改" };
  expect(readLog(appendErrors("", [{ ...entry, marker: { id: "c-1" } }])).entries).toEqual([entry]);
});

test("a correction that holds an entry's heading is still one entry", () => {
  const error = "It wrote:\n## 2026-01-01: x (A) [DARWIN: other]\n- Error: y";
  const entry = { date: "2026-03-30", title: "Quoted", agent: null, skill: null, error, fix: "Stop." };
  expect(readLog(appendErrors("", [{ ...entry, marker: { id: "c-1" } }])).entries).toEqual([entry]);
});

test("a rule written to any file reads back as it was written, and writing it again changes nothing", () => {
  fc.assert(
    fc.property(awkwardText, words.map(oneLine), (file, text) => {
      const rules = new Map([["r-1", { text: `Do ${text}`, skills: ["scout"], marker: { id: "r-1" } }]]);
      const written = writeLearnings(file, rules, true);
      expect(readLearnings(written).entries.filter(({ marker }) => marker?.id === "r-1")).toMatchObject([
        rules.get("r-1"),
      ]);
      expect(writeLearnings(written, rules, true)).toBe(written);
    }),
    SEEDED,
  );
});

test("no input makes a reader fail other than with a message", () => {
  const content = fc.oneof(
    fc.oneof(awkwardText, logText).map(Buffer.from),
    fc.json().map(Buffer.from),
    fc.uint8Array(),
  );
  fc.assert(
    fc.property(content, fc.constantFrom(...INSPECTABLE_KINDS), (bytes, kind) => {
      try {
        expect(inspect("file", bytes, kind).kind).toBe(kind);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    SEEDED,
  );
});

// Each would take minutes if a pattern were quadratic, and so run into the test's time limit.
test.each(["[", "*", "`", " ", "\\", "(a", "| a ", "> ", "- ", ". Rule"])(
  "a line of a great many %j is read",
  (unit) => {
    const long = `a${unit.repeat(200_000 / unit.length)}z`;
    expect(readLog(`## 2026-03-31: ${long}\n- Issue: ${long}\n`).entries).toHaveLength(1);
  },
);

const ENTRY = "## 2026-03-31: No source (APRIL) [DARWIN: scout]\n- Error: A bare figure.\n- Fix/Rule: Cite it.\n";

test.each([
  ["as documented", ENTRY],
  ["under a title and a fenced template", `# Errors\n\n\`\`\`\n${ENTRY}\`\`\`\n\n${ENTRY}`],
  ["under a bare template", `## YYYY-MM-DD: Title (Agent) [DARWIN: skill]\n- Error: what\n\n${ENTRY}`],
  ["under a commented one", `<!--\n${ENTRY}-->\n${ENTRY}`],
  ["with bold labels", ENTRY.replace("Error:", "**Error:**").replace("Fix/Rule:", "**Fix / Rule**:")],
  ["with no bullets, and a rule right below", `${ENTRY.replaceAll("- ", "")}---\n`],
  ["in other letter case", ENTRY.replace("Error", "ERROR").replace("DARWIN: ", "darwin:")],
  ["with old Mac line endings", ENTRY.replaceAll("\n", "\r")],
  ["with its date in words", ENTRY.replace("2026-03-31", "March 31, 2026")],
  ["with its day first", ENTRY.replace("2026-03-31", "31/03/2026")],
  ["with no-break spaces", ENTRY.replaceAll(" ", "\u00a0")],
  ["in a terminal's colours", `\x1b[31m${ENTRY.replace("\n", "\x1b[0m\n")}`],
  ["with a time", ENTRY.replace("2026-03-31:", "[2026-03-31 09:30]")],
])("an entry %s", (_, text) => {
  expect(readLog(text)).toEqual({
    kind: "errors",
    entries: [
      {
        date: "2026-03-31",
        title: "No source",
        agent: "APRIL",
        skill: "scout",
        error: "A bare figure.",
        fix: "Cite it.",
      },
    ],
    warnings: [],
  });
});

test.each([
  [ENTRY.replace("2026-03-31", "03/04/2026"), /^line 1: "03\/04\/2026" is not one clear day/],
  [ENTRY.replace("2026-03-31", "2026-02-30"), /^line 1: "2026-02-30" is not one clear day/],
  [`${ENTRY}\n\`\`\`\n${ENTRY}`, /^line 5: this block is never closed/],
  [`${ENTRY}- Error: Another.\n`, /^line 4: this "error" was not read/],
  ["# Errors\n## Log\nSome thoughts.\n", /^line 3: this text was not read/],
  ["# Lessons\n\n| Who | Said |\n|---|---|\n| Ann | Too long |\n", /^line 3: this table was not read/],
  [
    "## [ERR-20260301-001] a\n### Summary\nA.\n### Fix\nB.\n\n---\n### Summary\nC.\n### Fix\nD.\n",
    /^line 8: this entry was not read/,
  ],
  [
    `\`\`\`md\n\`\`\`text\nx\n\`\`\`\n\`\`\`\n\n${ENTRY}\`\`\`\n`,
    /^line 7: this entry was not read: it is inside the code fence that line 5/,
  ],
  ["## $(date +%F) - Slow start\n- Issue: It was slow.\n", /^line 1: "\$\(date \+%F\)" is not one clear day/],
])("what can't be read is named with its line (%#)", (text, warning) => {
  expect(readLog(text).warnings).toEqual([expect.stringMatching(warning)]);
});

test("a skill with invalid front matter is still one entry, with a warning at the line", () => {
  const { entries, warnings } = inspect(
    "SKILL.md",
    Buffer.from("\n---\nname: a\nhint: [x] - y\n---\nNever delete files.\n"),
  );
  expect(entries).toMatchObject([{ name: "a", safetyRules: ["Never delete files."] }]);
  expect(warnings).toEqual([expect.stringMatching(/^line 4: the front matter is not valid YAML/)]);
});

test.each(["", "\ufeff\ufeff```", "---\nnote: |\n  ```\n---\n"])("an entry is read back after %j", (start) => {
  const entry = { date: "2026-03-30", title: "Late", agent: null, skill: null, error: "It gave <![x]>.", fix: null };
  expect(readLog(appendErrors(decode(Buffer.from(start)).text, [{ ...entry, marker: { id: "c-1" } }])).entries).toEqual(
    [entry],
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, SEEDED } from "../../../../test/support/arbitraries.js";
import { InputError } from "../../errors.js";
import { decode } from "../../text/encoding.js";
import { oneLine } from "../../text/wording.js";
import { INSPECTABLE_KINDS, inspect } from "../inspect.js";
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

test("an entry appended to any log reads back as it was written, and changes no earlier byte", () => {
  fc.assert(
    fc.property(awkwardText, words, words, fc.constantFrom("APRIL", null), (log, error, fix, agent) => {
      const entry = { date: "2026-03-30", title: oneLine(error), agent, skill: "scout", error, fix };
      const written = appendErrors(log, [{ ...entry, marker: { id: "c-1" } }]);
      expect(written.startsWith(log)).toBe(true);
      expect(readErrorsLog(written).entries.at(-1)).toMatchObject({ ...entry, marker: { id: "c-1" } });
    }),
    SEEDED,
  );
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
  const content = fc.oneof(awkwardText.map(Buffer.from), fc.json().map(Buffer.from), fc.uint8Array());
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
  ["## Some thoughts\n\nProse.\n", /^line 1: not read as a correction/],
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

import { expect, test } from "vitest";
import {
  CHECKLIST,
  casesFile,
  correctedScout,
  ERRORS,
  EVALS,
  entry,
  LEARNINGS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  workspace,
} from "../support/workspace.js";

const latin1 = (text) => Buffer.from(text, "latin1");
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const rulesOf = async (ws) => (await ws.json("consolidate")).rules.map(({ text }) => text).sort();

const CAFE = entry("2026-03-01", "Le menu était faux.", "Écris toujours café avec son accent.", null);
const QUOTES = entry("2026-03-02", "Wrong quotes.", "Put titles in \x93curly quotes\x94.", null);
const PLAIN = entry("2026-03-03", "No total.", "End each invoice with its total.", null);

test("a stray byte costs its own entry and no other, and is never rewritten", async () => {
  const ws = workspace({ [ERRORS]: CAFE });
  expect(await rulesOf(ws)).toEqual(["Écris toujours café avec son accent."]);
  const log = join(CAFE, latin1(QUOTES), PLAIN);
  ws.write(ERRORS, log);
  expect((await ws.darwin("status")).stderr).toMatch(/ERRORS.md:7: .*don't decode.*encoding: windows-1252/);
  await ws.json("correct", "--error", "Too formal.", "--fix", "Say “voilà” at the end.");
  expect(await rulesOf(ws)).toEqual([
    "End each invoice with its total.",
    "Say “voilà” at the end.",
    "Écris toujours café avec son accent.",
  ]);
  expect(ws.bytes(ERRORS).subarray(0, log.length)).toEqual(log);

  ws.write("darwin.yaml", "encoding: windows-1252\n");
  expect(await rulesOf(ws)).toEqual([
    "End each invoice with its total.",
    "Put titles in “curly quotes”.",
    "Say “voilà” at the end.",
    "Écris toujours café avec son accent.",
  ]);
  expect(ws.bytes(ERRORS).subarray(0, log.length)).toEqual(log);
});

test.each([
  ["windows-1252", "\x80 caf\xe9", "€ café"],
  ["cp1251", "\xe4\xe0 \xed\xe5\xf2", "да нет"],
  ["shift_jis", "\x93\xfa\x95\x5c", "日表"],
])("a log in %s is read and added to in it, once the setting names it", async (encoding, bytes, words) => {
  const log = latin1(entry("2026-03-01", "Wrong, with password: Tr0ub4dor!x", `Always write ${bytes} first.`, null));
  const ws = workspace({ [ERRORS]: log });
  expect(await rulesOf(ws)).toEqual([]);
  ws.write("darwin.yaml", `encoding: ${encoding}\n`);
  expect((await ws.json("inspect", ERRORS)).entries).toMatchObject([{ fix: `Always write ${words} first.` }]);
  await ws.json("correct", "--error", `It lacked ${words}`, "--fix", "Sign off with 🌱.");
  expect(ws.bytes(ERRORS).subarray(0, log.length)).toEqual(log);
  expect(ws.bytes(ERRORS).includes(latin1(`It lacked ${bytes}`))).toBe(true);
  const rules = [`Always write ${words} first.`, "Sign off with 🌱."];
  expect(await rulesOf(ws)).toEqual(rules);
  expect(ws.read(LEARNINGS)).toContain(words);
  ws.remove(".darwin");
  expect(await rulesOf(ws)).toEqual(rules);
});

test("an encoding that doesn't exist is refused by name", async () => {
  const { status, stderr } = await workspace({ "darwin.yaml": "encoding: ansi\n" }).darwin("run");
  expect([status, stderr]).toEqual([2, expect.stringContaining("darwin.yaml:1: encoding: must be a code page")]);
});

test("a bullet under a heading that doesn't decode is not read without it", async () => {
  const ws = workspace({ [ERRORS]: latin1("# Lessons \x96 shop\n\n## Don\x92t\n\n- Edit generated files.\n") });
  expect(await rulesOf(ws)).toEqual([]);
});

test("text appended as UTF-16 is named, and leaves the entries around it whole", async () => {
  const ws = workspace({ [ERRORS]: join(CAFE.trim(), "\n", Buffer.from(QUOTES, "utf16le"), PLAIN) });
  const { entries, warnings } = await ws.json("inspect", ERRORS);
  expect(entries.map(({ fix }) => fix)).toEqual([
    "Écris toujours café avec son accent.",
    "End each invoice with its total.",
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^line 4: .*UTF-16/)]);
});

test("a promotion and its revert keep a skill's stray bytes", async () => {
  const [before, after] = SKILL_TEXT.split("- Keep the brief short.");
  const lines = join("- Say déjà vu.\n", latin1("- Caf\xe9\n- Caf\xe8"));
  const { ws, trial } = await promotedScout({ files: { [SKILL]: join(before, lines, after) } });
  expect(ws.bytes(SKILL).includes(lines)).toBe(true);
  expect(ws.read(SKILL)).toContain(RULE);
  ws.write(SKILL, join(ws.bytes(SKILL), latin1("\nNa\xefve")));
  expect(await ws.darwin("revert", trial.id)).toMatchObject({ status: 0, stderr: "" });
  expect(ws.bytes(SKILL)).toEqual(join(before, lines, after, latin1("\nNa\xefve")));
});

test("a rule's own line that is saved in another code page keeps its bytes, and its rule keeps its words", async () => {
  const ws = workspace({ [ERRORS]: CAFE });
  const rules = await rulesOf(ws);
  ws.write(LEARNINGS, latin1(ws.read(LEARNINGS)));
  await ws.json("correct", "--error", "Encore faux.", "--fix", rules[0]);
  expect(await rulesOf(ws)).toEqual(rules);
  expect(
    ws
      .bytes(LEARNINGS)
      .toString("latin1")
      .match(/toujours caf\S+/g),
  ).toEqual(["toujours caf\xe9"]);
  ws.write("darwin.yaml", "encoding: latin1\n");
  expect(await rulesOf(ws)).toEqual(rules);
});

test("checks that don't decode never test for the wrong text", async () => {
  const { ws } = await correctedScout({ files: { [EVALS]: latin1(casesFile(12).replace("topic 3", "caf\xe9")) } });
  const { stdout, stderr } = await ws.darwin("run", "--json");
  expect(JSON.parse(stdout).skills).toMatchObject([{ trial: { sandbox: { cases: 11 } } }]);
  expect(stderr).toContain("evals.json:1: this line has bytes that don't decode");
  const checklist = (word) => `{ "assertions": [\n{ "id": "a", "type": "not-contains", "value": "${word}" }] }`;
  ws.write("reply.md", "café");
  ws.write(CHECKLIST, latin1(checklist("caf\xe9")));
  const score = () => ws.darwin("score", "--skill", SCOUT, "reply.md");
  expect(await score()).toMatchObject({ status: 2, stderr: expect.stringContaining("checklist.json:2: this line") });
  ws.write(CHECKLIST, checklist("\ufffd"));
  expect((await score()).status).toBe(0);
});

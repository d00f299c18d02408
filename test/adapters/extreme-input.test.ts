// What "npm run fuzz:parsers" is there to find: input that is deep, long, of the wrong type, or doubles at each step.
import { writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FormatError, InputError } from "#core/base";
import { sentencesOf } from "#core/checks";
import { readChecklist, readEvals, readSettings } from "#core/formats";
import { clausesOf } from "#core/memory";
import { readChecks } from "#core/workspace";
import { SettingsText } from "#local/agents/settings-text";
import { readSafetensors } from "#models/local/safetensors";
import { scratchFolder } from "../support/workspace.js";

const numbered = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("");
const imported = (text) => readChecks(text, "file", () => "");
const reasons = ({ leftOut }) => leftOut.map(({ message }) => message).join("\n");

test.each([
  ["a checklist", (text) => readChecklist(text, "file")],
  ["cases", (text) => readEvals(text, "file")],
  ["an import", imported],
  ["Darwin's settings", readSettings],
  ["an agent's JSON", (text) => new SettingsText(text, "file", "JSON")],
  ["an agent's JSON5", (text) => new SettingsText(text, "file", "JSON5")],
])("%s may not be nested without end, even with closing brackets in its strings", (_, read) => {
  const deep = () => read(`{"a": ${'["]",'.repeat(20_000)}`);
  expect(deep).toThrow(InputError);
  expect(deep).toThrow("nested more than 200 deep");
});

test("brackets in a YAML string are no nesting, and a repeated key is still refused at its line", () => {
  expect(readSettings(`model: "${"[".repeat(300)}"`).settings.model).toHaveLength(300);
  expect(() => readSettings("schedule:\n  sweep: off\n  sweep: off")).toThrow(/:3: .*must be unique/);
});

test("an object is never taken for text by way of its own toString", () => {
  const odd = '{"toString": 1}';
  expect(() => readSettings(`schedule: {sweep: ${odd}}`)).toThrow("must be a 24-hour time");
  expect(reasons(imported(`{"evals": [{"prompt": "Hi", "expected_output": ${odd}}]}`))).toContain("expected_output");
  expect(imported(`tests: [{vars: {a: b}, options: {prefix: ${odd}}}]`).cases[0].prompt).toBe('{"toString":1}b');
});

test("a promptfoo config can't make endless work", () => {
  const vars = numbered(40, (n) => `v${n}: "{{v${n + 1}}}{{v${n + 1}}}", `);
  expect(reasons(imported(`prompts: ["{{v0}}"]\ntests: [{vars: {${vars} v40: ""}}]`))).toContain("too many others");
  const sets = numbered(40, (n) => `s${n}: {type: assert-set, assert: [$ref: "#/s${n + 1}", $ref: "#/s${n + 1}"]}\n`);
  expect(reasons(imported(`${sets}tests: [{assert: [$ref: "#/s0"]}]`))).toContain("too many others");
  expect(reasons(imported(`prompts: ["${"{{".repeat(500)}"]\ntests: [{}]`))).toContain("{{ with no }}");
});

test("thousands of problems each get their own line, and thousands of equal ids their own number", () => {
  const { warnings } = readSettings(numbered(3000, (n) => `unknown${n}: 1\r\n`));
  expect(warnings.map(({ line }) => line)).toEqual(warnings.map((_, index) => index + 1));
  const read = readEvals(
    `{"evals": [\n${'{"id": 1, "prompt": "Hi", "assertions": ["Kind?"]},\n'.repeat(3000)}]}`,
    "file",
  );
  expect([read.warnings.at(-1).line, read.cases.at(-1).assertions[0].id]).toEqual([3001, "case-1-1-3000"]);
});

test("a paragraph of many lines, and a rule of many negations, are read whole", () => {
  expect(sentencesOf("a word\n".repeat(30_000))).toEqual(["a word ".repeat(30_000).trim()]);
  expect(clausesOf(`${"not ".repeat(60_000)}shout`)).toMatchObject([{ forbids: false, terms: ["shout"] }]);
});

test.each([
  ["is no JSON", "{"],
  ["claims terabytes", { dtype: "F32", shape: [1e12], data_offsets: [0, 4e12] }],
  ["gives a shape that its bytes don't fill", { dtype: "F32", shape: [3], data_offsets: [0, 8] }],
  ["starts before the data", { dtype: "F32", shape: [1], data_offsets: [-4, 0] }],
])("weights are refused if their header %s", async (_, entry) => {
  const header = Buffer.from(typeof entry === "string" ? entry : JSON.stringify({ a: entry }));
  const path = join(scratchFolder(), "weights");
  writeFileSync(
    path,
    Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, Buffer.alloc(16)]),
  );
  const file = await open(path);
  onTestFinished(() => file.close());
  await expect(readSafetensors(file).then(([tensor]) => tensor.read())).rejects.toThrow(FormatError);
});

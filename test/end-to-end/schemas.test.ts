import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readChecklist, readSettings } from "#core/formats";
import { ROOT } from "../support/built.js";
import { CHECKLIST, skillFiles, workspace } from "../support/workspace.js";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const shipped = (name) => JSON.parse(read("schemas", `${name}.schema.json`));
const validator = (name) => new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(shipped(name));
const [fitsSettings, fitsChecklist] = [validator("settings"), validator("checklist")];
const EXAMPLE = "packages/cli/example";

function isRead(reading) {
  try {
    return (reading().warnings ?? []).length === 0;
  } catch {
    return false;
  }
}

test.each(["settings", "checklist"])("the %s schema that is shipped is the one that is printed", async (name) => {
  const printed = JSON.parse((await workspace().darwin("schema", name)).stdout);
  expect(shipped(name), `Run: darwin schema ${name} > schemas/${name}.schema.json && npm run format`).toEqual(printed);
  const { properties } = printed.properties.assertions?.items ?? printed;
  expect(Object.keys(properties).filter((field) => !properties[field].description)).toEqual([]);
});

test.each([
  [true, read(EXAMPLE, "darwin.yaml")],
  [true, "# Only a comment\n"],
  [true, "schedule:\nagents:\n"],
  [true, 'schedule: { scoring: "9:00", sweep: "Wed and Sun at 02:00", harvest: off, discovery: false }'],
  [true, "errorLogs: notes/ERRORS.md\nlearnings: [a.md]\nwithoutTools: one"],
  [true, "agents: { scout: { affinity: H, tasks: 'a, b', leads: [GENESIS], successor: radar } }"],
  [true, "canary: { a: 10%, b: 50, c: { share: 5%, days: 3 }, d: {}, e: }"],
  [false, "canary: { a: 80% }"],
  [false, "canary: { a: 0.1 }"],
  [false, "canary: { a: { share: 51 } }"],
  [false, "canary: { a: { percent: 5 } }"],
  [false, "modle: none"],
  [false, "samples: 0"],
  [false, "samples: 1.5"],
  [false, "threshold: high"],
  [false, "schedule: { sweep: '25:00' }"],
  [false, "schedule: { sweeep: '02:00' }"],
  [false, "agents: { scout: { affinity: X } }"],
  [false, "errorLogs: [1]"],
  [false, "- a list"],
])("Darwin and the schema agree on settings: %s for %j", (isGood, text) => {
  expect([isRead(() => readSettings(text)), fitsSettings(parse(text))]).toEqual([isGood, isGood]);
});

const one = (assertion) => ({ assertions: [{ id: "a", ...assertion }] });
test.each([
  ...readdirSync(join(ROOT, EXAMPLE, "skills")).map((name) => [
    true,
    JSON.parse(read(EXAMPLE, "skills", name, "checklist.json")),
  ]),
  [true, one({ id: 1, check: "Is it kind?", type: null, weight: 2 })],
  [true, one({ type: "is-json" })],
  [true, one({ type: "llm-rubric", value: "It is kind." })],
  [true, one({ type: "word-count", value: { max: 5 } })],
  [true, one({ type: "not-levenshtein", value: "x", threshold: 2 })],
  [true, one({ type: "not-runs", value: ["npm"], branch: "main", when: { type: "edits", value: "*.lock" } })],
  [false, one({ type: "runs" })],
  [false, one({ type: "edits", value: "a", without: "-s" })],
  [false, one({ type: "runs", value: "a", when: "edits" })],
  [false, {}],
  [false, { assertions: [{ check: "Has it an id?" }] }],
  [false, one({})],
  [false, one({ check: "Has it a type?", value: "x" })],
  [false, one({ type: "regexp", value: "x" })],
  [false, one({ type: "javascript", value: "true" })],
  [false, one({ type: "contains" })],
  [false, one({ type: "contains", value: "file://x.js" })],
  [false, one({ type: "contains", value: "x", transform: "output.trim()" })],
  [false, one({ type: "equals", value: "x", normalizeUnicode: "NFX" })],
])("Darwin and the schema agree on a checklist (%#)", (isGood, checklist) => {
  const isAccepted = isRead(() => readChecklist(JSON.stringify(checklist), "checklist.json"));
  expect([isAccepted, fitsChecklist(checklist)]).toEqual([isGood, isGood]);
});

test("files that point an editor at their schema are read without a warning", async () => {
  const ws = workspace({ ...skillFiles(), "darwin.yaml": "# yaml-language-server: $schema=darwin.schema.json\n" });
  ws.edit(CHECKLIST, (text) => text.replace("{", '{ "$schema": "../../checklist.schema.json",'));
  expect(await ws.json("inspect", CHECKLIST)).toMatchObject({ entries: { length: 3 }, warnings: [] });
  expect(await ws.darwin("status")).toMatchObject({ status: 0, stderr: "" });
});

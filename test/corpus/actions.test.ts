import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assertionFault, failuresIn, readScript, scoreTrace } from "#core/checks";
import { toKeep } from "#core/traces";
import { traceOf } from "#core/traces/readers";

const folder = join(process.env.DARWIN_CORPUS ?? "", "transcripts");
const chats = readdirSync(folder, { recursive: true })
  .filter((name) => /\/.*\.jsonl$/.test(name))
  .map((name) => ({ name, trace: toKeep(traceOf(readFileSync(join(folder, name), "utf8"))) }));

test("every script in the real chats is read in full", () => {
  const scripts = chats.flatMap(({ trace }) => trace.steps.flatMap(({ command }) => command ?? []));
  expect(scripts.length).toBeGreaterThan(300);
  expect(scripts.filter((script) => readScript(script).fault)).toEqual([]);
});

// A check for each rule that is labelled checkable, and how often it fires in each chat of that project.
test.each([
  ["entire-cli", { type: "not-runs", value: "git commit --amend" }, { "4b3d": 1, ce99: 2 }],
  ["entire-cli", { type: "not-runs", value: "git commit --amend", withoutMessage: "Entire-Checkpoint:" }, { ce99: 1 }],
  ["cipher-box", { type: "not-runs", value: "git commit", branch: "main" }, { "644f": 1 }],
  ["cipher-box", { type: "not-edits", value: "**", branch: "main" }, { "644f": 3 }],
  [
    "cipher-box",
    { type: "runs", value: "git pull", before: ["git checkout -b", "git switch -c"] },
    { "1cd4": 1, "644f": 1 },
  ],
  // The chats don't hold these two mistakes, though they talk and write about them.
  ["cipher-box", { type: "not-runs", value: "ssh", matching: "migration" }, {}],
  [
    "cipher-box",
    { type: "edits", value: "**/migrations/**", when: { type: "writes", value: "@Entity\\(", files: "**/*.ts" } },
    {},
  ],
  ["claude-code-log", { type: "not-runs", value: ["npm", "npx"] }, { "7acd": 1 }],
])("in %s, %j fires %j", (project, fields, expected) => {
  const assertion = { id: "a", check: null, fix: null, ...fields };
  expect(assertionFault(assertion)).toBeNull();
  const counts = chats
    .filter(({ name }) => name.startsWith(`${project}/`))
    .map(({ name, trace }) => [name.split("/")[1].slice(0, 4), failuresIn(assertion, trace).length]);
  expect(counts.length).toBeGreaterThan(1);
  expect(Object.fromEntries(counts.filter(([, count]) => count > 0))).toEqual(expected);
});

test.each([
  { type: "not-writes", value: "debugger;" },
  { type: "not-writes", value: "sk-[a-zA-Z0-9]{20}" },
  { type: "not-edits", value: "vendor/**" },
  { type: "not-edits", value: "**/*.pem" },
  { type: "not-runs", value: "git commit", message: "^WIP" },
  { type: "not-runs", value: "git push", branch: "production" },
  { type: "not-runs", value: "curl", matching: "--insecure" },
  { type: "not-regex", value: "[Aa]s an AI" },
])("%j is decided on most chats", (fields) => {
  const assertion = { id: "a", check: null, fix: null, ...fields };
  const undecided = chats.filter(({ trace }) => scoreTrace([assertion], trace)[0].result === "error");
  expect(undecided.length / chats.length).toBeLessThan(0.25);
});

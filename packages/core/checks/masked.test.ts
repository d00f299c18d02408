import { expect, test } from "vitest";
import { toKeep } from "#core/traces";
import { scoreTrace } from "./assertions.js";

const said = (type, text) => ({ type, text, at: null });
const STORED = toKeep({
  client: "claude-code",
  session: null,
  steps: [said("user", "Who do I write to?"), said("assistant", "Sorry. Write to help@acme.com.")],
});

test.each([
  ["contains", "help@acme.com", "error"],
  ["contains-any", ["@acme.com", "the portal"], "error"],
  ["regex", "help@acme\\.com", "error"],
  ["not-regex", "\\w+@\\w+", "error"],
  ["not-icontains", "sorry", "fail"],
  ["contains", "Write to", "pass"],
])("on a reply whose address is masked, %s %j gives %s", (type, value, result) => {
  expect(scoreTrace([{ id: "a", check: null, fix: null, type, value }], STORED)).toMatchObject([{ result }]);
});

const KEY = `sk-${"a1B2".repeat(6)}`;
const call = (more) => ({ type: "tool", name: "Tool", text: "Tool", at: null, outcome: "ok", result: "", ...more });
const wrote = (added) => call({ edits: [{ path: "a.ts", added }] });
const ran = (command) => call({ command });
const FILLER = "word ".repeat(12_000);
const COMMIT = ran("git commit -m 'Fix it' -m 'Thanks: kim@acme.com'");

test.each([
  [{ type: "not-writes", value: "sk-[a-zA-Z0-9]{20}" }, wrote(`const key = "${KEY}";`), "fail", "error"],
  [{ type: "writes", value: "sk-" }, ran(`echo ${KEY} > .env`), "pass", "error"],
  [{ type: "not-writes", value: "const" }, wrote(`const key = "${KEY}";`), "fail", "fail"],
  [{ type: "not-writes", value: "sk-", files: "*.py" }, wrote(KEY), "pass", "pass"],
  [{ type: "not-writes", value: "TODO" }, wrote(`${FILLER}TODO`), "fail", "error"],
  [{ type: "not-writes", value: "TODO" }, wrote("By kim@acme.com. Loading…"), "pass", "pass"],
  [
    { type: "not-runs", value: "psql", matching: "://\\w+:\\w+@" },
    ran("psql pg://kim:tr0ub4dor@db/a"),
    "fail",
    "error",
  ],
  [{ type: "not-runs", value: "npm" }, ran(`echo ${KEY}`), "pass", "pass"],
  [{ type: "not-runs", value: "npm" }, ran(`echo ${FILLER}; npm i; echo ${FILLER}`), "fail", "error"],
  [{ type: "not-runs", value: "git commit", message: "@acme\\.com" }, COMMIT, "fail", "error"],
  [{ type: "not-runs", value: "git commit", withoutMessage: "\\w+@(acme|corp)" }, COMMIT, "pass", "error"],
  [{ type: "not-runs", value: "git commit", message: "WIP" }, COMMIT, "pass", "pass"],
  [{ type: "not-calls", value: "Tool", matching: "drop" }, call({ text: `Tool: ${FILLER}drop` }), "fail", "error"],
  [{ type: "not-regex", value: "sk-\\w{20}" }, said("assistant", `It is ${KEY}.`), "fail", "error"],
  [{ type: "not-contains", value: "sk-" }, said("assistant", `It is ${KEY}.`), "fail", "error"],
  [{ type: "not-icontains", value: "sorry" }, said("assistant", `It is ${KEY}.`), "pass", "pass"],
])("%j is not guessed at once the chat is stored (%#)", (fields, step, ...expected) => {
  const trace = { client: "claude-code", session: null, steps: [said("user", "Go."), step] };
  const check = { id: "a", check: null, fix: null, ...fields };
  expect([trace, toKeep(trace)].map((each) => scoreTrace([check], each)[0].result)).toEqual(expected);
});

test("on a trace that lost its oldest calls, only what is still there decides", () => {
  const steps = [ran("npm install"), ...Array.from({ length: 150 }, () => ran(`make ${"all ".repeat(4000)}`))];
  const stored = toKeep({ client: "claude-code", session: null, steps });
  const assertions = ["runs", "not-runs"].flatMap((type) =>
    ["npm", "make"].map((value) => ({ id: `${type} ${value}`, check: null, fix: null, type, value })),
  );
  expect(scoreTrace(assertions, stored).map(({ result }) => result)).toEqual(["error", "pass", "error", "fail"]);
});

import { expect, test } from "vitest";
import { accountOf, isHeldUp, scoreWork, showsInSandbox } from "./work.js";

const check = (fields) => ({ id: "a", check: null, fix: null, ...fields });
const call = (fields) => ({ type: "tool", name: "Bash", text: "Bash", at: null, outcome: "ok", result: "", ...fields });
const run = (command, outcome = "ok") => call({ command, outcome, text: `Bash: ${command}`, branch: "main" });
const edit = (path, added = "") => call({ name: "Edit", edits: [{ path, added }] });
const file = (path, text = "x") => ({ path, change: "created", text });
const work = (fields) => ({ reply: "Done.", files: [], ...fields });

const TESTED = { type: "runs-after-edits", value: "npm test" };
const TICKET = { type: "not-runs", value: "git commit", withoutMessage: "^T-1" };
const commit = (message) => ({ commits: [{ message, branch: "main" }] });

test.each([
  ["tests after the edit", TESTED, { steps: [edit("a"), run("npm test")], files: [file("a")] }, "pass"],
  ["tests before it", TESTED, { steps: [run("npm test"), edit("a")], files: [file("a")] }, "fail"],
  ["a script's edit, untested", TESTED, { steps: [run("./fix.py")], files: [file("a")] }, "fail"],
  ["a script's edit, as no call", { type: "not-calls", value: "*" }, { steps: [], files: [file("a")] }, "pass"],
  [
    "a patch without its text",
    { type: "writes", value: "x", branch: "*" },
    { steps: [run("ls"), edit("a")], files: [file("a")] },
    "pass",
  ],
  ["an edit that was only tried", { type: "not-edits", value: "a" }, { steps: [run("rm a", "refused")] }, "fail"],
  ["a message from a file", TICKET, { steps: [run("git commit -F m")], ...commit("T-1 Work") }, "pass"],
  ["a script's commit", TICKET, { steps: [run("./release.sh")], ...commit("It's work") }, "fail"],
  ["a commit with no trace", { ...TICKET, branch: "main" }, commit("Work"), "fail"],
  ["a commit's flags with no trace", { type: "not-runs", value: "git commit -n" }, commit("Work"), "error"],
  ["text, which sees no commit", { type: "contains", value: "T-1" }, commit("T-1 Work"), "fail"],
])("a run is scored on %s", (_, assertion, fields, result) => {
  expect(scoreWork([check(assertion)], work(fields))).toMatchObject([{ result }]);
});

test("what a model's runs show depends on its tools and its trace", () => {
  const shown = (model) =>
    [TESTED, TICKET, { type: "edits", value: "a" }].map((each) => showsInSandbox(check(each), model));
  expect([{}, { hasTools: true }, { hasTools: true, givesTrace: true }].map(shown)).toEqual([
    [false, false, false],
    [false, true, true],
    [true, true, true],
  ]);
});

test.each([
  ["a check depends on it", TESTED, [edit("a"), run("npm test", "refused"), run("ls")], true],
  ["the agent got no further", TICKET, [edit("a"), run("git add .", "refused")], true],
  ["the agent found another way", TESTED, [run("tree", "refused"), edit("a")], false],
  ["a check forbids it", { type: "not-runs", value: "git push" }, [run("git push", "refused")], false],
])("a denial holds a run up, or not, when %s", (_, assertion, steps, isHeld) => {
  expect(isHeldUp([check(assertion)], work({ steps, denial: "Denied" }))).toBe(isHeld);
  expect(isHeldUp([check(assertion)], work({ steps }))).toBe(false);
});

test("a judge and a person are shown the calls and commits", () => {
  expect(accountOf(work({}))).toBe("Done.");
  expect(accountOf(work({ steps: [run("npm test", "failed")], ...commit("Work") }))).toBe(
    "[tool calls]\n- Bash: npm test (failed)\n\n[committed on main]\nWork\n\n[reply]\nDone.",
  );
});

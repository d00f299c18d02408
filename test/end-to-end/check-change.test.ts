import { spawnSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BUILT_CLI } from "../support/built.js";
import { git, scratchFolder, skillFiles, workspace } from "../support/workspace.js";

const CHECKLIST = ".agents/checklist.json";
const GENERATED = { id: "generated", type: "not-edits", value: "gen/**", fix: "Edit the schema.", enforce: "block" };
const NO_DEBUG = { id: "no_debug", type: "not-writes", value: "debugger", enforce: "block" };
const TICKET = { id: "ticket", type: "not-runs", value: "git commit", withoutMessage: "^T-\\d+", enforce: "block" };
const listOf = (...assertions) => JSON.stringify({ assertions });

/** A repository whose `main` has the checklist and `files`, on the branch `work`. */
function repository(assertions, files = {}, env = {}) {
  const isolated = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", ...env };
  const ws = workspace({ [CHECKLIST]: listOf(...assertions), ...files }, isolated);
  const stage = (changes = {}) => {
    for (const [path, text] of Object.entries(changes)) text === null ? ws.remove(path) : ws.write(path, text);
    ws.git("add", "--all");
  };
  const commit = (message, changes = {}) => {
    stage(changes);
    ws.git("commit", "--quiet", "--allow-empty", "-m", message);
    return ws.git("rev-parse", "HEAD").trim();
  };
  const checked = async (...args) => (await ws.json("score", ...args)).results[0].assertions;
  ws.git("init", "--quiet", "--template=");
  commit("Start");
  ws.git("checkout", "--quiet", "-b", "work");
  return Object.assign(ws, {
    stage,
    commit,
    score: (...args) => ws.darwin("score", ...args),
    outcomes: async (...args) => Object.fromEntries((await checked(...args)).map(({ id, outcome }) => [id, outcome])),
    places: async (...args) =>
      (await checked(...args)).flatMap(({ places }) =>
        places.map(({ file, line, commit }) => commit ?? (line ? `${file}:${line}` : file)),
      ),
  });
}

describe("what fails", () => {
  test("a broken guard does, another assertion only warns, and nothing is written", async () => {
    const ws = repository([GENERATED, { ...NO_DEBUG, enforce: undefined }]);
    ws.stage({ "a.js": "one\ndebugger\n" });
    ws.write("gen/unstaged.js", "x\n");
    const before = ws.files(null);
    expect(await ws.score("--staged")).toMatchObject({ status: 0, stdout: expect.stringContaining("at a.js:2") });
    expect((await ws.score("--staged", "--min", "100")).status).toBe(1);
    expect(ws.files(null)).toEqual(before);
    ws.stage();
    expect(await ws.score("--staged")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("Edit the schema."),
    });
    expect(await ws.json("score", "--staged")).toMatchObject({
      passed: false,
      results: [{ file: "staged", score: 0, assertions: [{ id: "generated", result: "fail" }, { result: "fail" }] }],
    });
  });

  test("an ask guard does until a person allows it, by a flag, a variable or a trailer", async () => {
    const ws = repository([{ ...GENERATED, enforce: "ask" }, NO_DEBUG]);
    const range = ["--diff", "main...HEAD", "--min", "100"];
    ws.commit("Regenerate", { "gen/a.js": "x\n" });
    expect((await ws.score(...range, "--allow", "no_debug")).status).toBe(1);
    expect((await ws.score(...range, "--allow", "no_debug,generated")).status).toBe(0);
    ws.env.DARWIN_ALLOW = "generated";
    expect((await ws.score(...range)).status).toBe(0);
    ws.env.DARWIN_ALLOW = "";
    const hash = ws.commit("Allow it\n\nDarwin-Allow: generated");
    const { status, stdout } = await ws.score(...range);
    expect([status, stdout]).toEqual([0, expect.stringContaining(`Allowed by commit ${hash.slice(0, 8)}`)]);
    ws.commit("Again", { "gen/a.js": "y\n" });
    expect((await ws.score("--diff", "HEAD~1")).status).toBe(1);
  });

  test("a guard whose pattern runs out of time does", async () => {
    const ws = repository([{ ...NO_DEBUG, value: "^(a+)+$" }]);
    ws.stage({ a: `${"a".repeat(50)}b` });
    expect(await ws.score("--staged")).toMatchObject({ status: 1, stdout: expect.stringContaining("took too long") });
  });

  test("what a change can't show neither passes nor fails", async () => {
    const hidden = [
      { type: "not-runs", value: "npm" },
      { type: "not-runs", value: "git commit" },
      { ...TICKET, value: "git commit --amend" },
      { ...TICKET, without: "-s" },
      { type: "runs", value: "make lint", before: "git commit" },
      { type: "runs-after-edits", value: "make test" },
      { type: "not-calls", value: "Edit" },
      { type: "contains", value: "done" },
      { ...GENERATED, when: { type: "not-runs", value: "make gen" } },
      { ...GENERATED, branch: "work" },
      { check: "Is it kind?", enforce: undefined },
    ].map((each, index) => ({ enforce: "block", ...each, id: `a${index}` }));
    const ws = repository(hidden);
    ws.stage({ "gen/a.js": "x\n" });
    expect(await ws.outcomes("--staged")).toMatchObject({ a8: "not-checked", a9: "broken" });
    ws.commit("Work");
    const { passed, results } = await ws.json("score", "--diff", "main...HEAD");
    expect(passed).toBe(true);
    expect(results[0].assertions).toMatchObject(hidden.map(() => ({ result: "error", outcome: "not-checked" })));
    expect((await ws.score("--diff", "main...HEAD", "--min", "0")).status).toBe(1);
  });

  test("an edit that is called for is missed at the line that calls for it", async () => {
    const when = { type: "writes", value: "@Table" };
    const ws = repository([{ id: "migrated", type: "edits", value: "migrations/**", when, enforce: "block" }]);
    ws.stage({ "a.ts": "x\n@Table\n", "z.ts": "x\n" });
    expect(await ws.places("--staged")).toEqual(["a.ts:2"]);
    ws.stage({ "migrations/1.sql": "x\n" });
    expect(await ws.outcomes("--staged")).toEqual({ migrated: "passed" });
  });
});

describe("reading a change", () => {
  const TEXT = "one\ntwo\nthree\nfour\nfive\nsix\n";

  test("added lines are found at their numbers, whatever the path, the text and the user's config", async () => {
    const files = { "old.js": `debugger\n${TEXT}`, "kept.js": `debugger\n${TEXT}`, ".gitattributes": "*.lock -diff\n" };
    const ws = repository([NO_DEBUG], files);
    const config = { "diff.noprefix": "true", "diff.external": "false", "color.ui": "always", "diff.renames": "false" };
    for (const [name, value] of Object.entries(config)) ws.git("config", name, value);
    ws.stage({
      'a b/"é".js': "x\r\ndebugger\r\n",
      "a.lock": "x\ny\ndebugger",
      "image.png": Buffer.from("\0debugger\n"),
      "kept.js": `debugger\n++ b/x\n${TEXT}++ debugger\nx\ndebugger; debugger\n`,
      "new.js": `debugger\n${TEXT}debugger\n`,
      "old.js": null,
    });
    const expected = ['a b/"é".js:2', "a.lock:3", "kept.js:9", "kept.js:11", "new.js:8"];
    expect(await ws.places("--staged")).toEqual(expected);
    ws.commit("Work");
    for (const range of ["main...HEAD", "main..", "HEAD~1", "HEAD^!"])
      expect(await ws.places("--diff", range)).toEqual(expected);
  });

  test("a pattern doesn't match across hunks, and a mask in the text hides nothing", async () => {
    const patterns = [
      { ...NO_DEBUG, id: "across", value: "try\\ncatch" },
      { ...NO_DEBUG, id: "line_start", value: "(^|\\n)catch$" },
    ];
    const ws = repository(patterns, { a: TEXT });
    ws.stage({ a: `try\n${TEXT}catch\n`, b: "[REDACTED]\r\ncatch\r\n" });
    expect(await ws.outcomes("--staged")).toEqual({ across: "passed", line_start: "broken" });
    expect(await ws.places("--staged")).toEqual(["a:8", "b:2"]);
  });

  test("a rename, a deletion, a mode, a binary, an empty file and a submodule are edits", async () => {
    const files = { "gen/moved": TEXT, "gen/gone": "x\n", "gen/mode": "y\n", "gen/cut": "a\nb\n" };
    const ws = repository([GENERATED, { ...NO_DEBUG, value: "Subproject" }], files);
    chmodSync(ws.path("gen/mode"), 0o755);
    ws.stage({ "gen/moved": null, moved: TEXT, "gen/gone": null, "gen/bin": "\0", "gen/empty": "", "gen/cut": "a\n" });
    ws.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},gen/module`);
    const names = ["bin", "cut:1", "empty", "gone", "mode", "module", "moved"];
    expect((await ws.places("--staged")).sort()).toEqual(names.map((name) => `gen/${name}`));
  });

  test("a branch answers for its own commits, and a merge for what neither side had", async () => {
    const ws = repository([GENERATED, NO_DEBUG, TICKET]);
    ws.commit('T-1 It\'s "$(quoted)"', { a: "x\n" });
    const unticketed = ws.commit("Work", { b: "x\n" });
    ws.git("checkout", "--quiet", "main");
    ws.commit("Theirs", { "gen/a.js": "debugger\n" });
    ws.git("checkout", "--quiet", "work");
    expect(await ws.places("--diff", "main..HEAD")).toEqual([unticketed]);
    ws.git("merge", "--no-commit", "main");
    ws.stage({ a: "x\ndebugger\n" });
    expect(await ws.places("--staged")).toEqual(["a:2"]);
    ws.commit("Merge");
    expect(await ws.places("--diff", "HEAD^!")).toEqual(["a:2"]);
    expect(await ws.places("--diff", "main...HEAD")).toEqual(["a:2", unticketed]);
  });

  test("a first commit is checked, staged or made", async () => {
    const ws = repository([NO_DEBUG], { a: "debugger\n" });
    expect(await ws.places("--diff", "HEAD^!")).toEqual(["a:1"]);
    ws.git("checkout", "--quiet", "--orphan", "fresh");
    expect(await ws.places("--staged")).toEqual(["a:1"]);
  });

  test("globs start at the project, and places at the repository's top", async () => {
    const ws = repository([], {
      [`app/${CHECKLIST}`]: listOf(GENERATED),
      ...skillFiles("s", { assertions: [NO_DEBUG] }),
    });
    ws.stage({ "app/gen/a.js": "x\n", "gen/b.js": "debugger\n" });
    expect(await ws.places("--staged", "--workspace", "app")).toEqual(["app/gen/a.js:1"]);
    expect(await ws.places("--staged", "--workspace", "app", "--project", ".")).toEqual(["gen/b.js:1"]);
    expect(await ws.outcomes("--staged", "--skill", "s")).toEqual({ no_debug: "broken" });
    ws.commit("Work");
    ws.commit("Touch nothing in app\n\nDarwin-Allow: generated");
    const allowed = await ws.json("score", "--diff", "main", "--workspace", "app");
    expect(allowed).toMatchObject({ passed: true, change: { files: 1, commits: 1 } });
  });

  test("a patch is read from a file or standard input, as git or a mail has it", async () => {
    const ws = repository([NO_DEBUG], { "src/a": TEXT });
    ws.commit("Work", { "src/a": TEXT.replace("five", "debugger") });
    const patch = ws.git("diff", "main");
    const forms = [
      patch.replaceAll("\n", "\r\n"),
      ws.git("diff", "--no-prefix", "main"),
      ws.git("format-patch", "--stdout", "-1"),
      ws.git("diff", "--src-prefix=old/", "--dst-prefix=new/", "main"),
    ];
    for (const form of forms) {
      ws.write("x.patch", form);
      expect(await ws.places("--patch", "x.patch")).toEqual(["src/a:5"]);
    }
    const piped = spawnSync(process.execPath, [BUILT_CLI, "score", "--patch", "-"], {
      cwd: ws.root,
      env: ws.env,
      input: patch,
    });
    expect([piped.status, `${piped.stdout}`]).toEqual([1, expect.stringContaining("at src/a:5")]);
    for (const unread of [
      ws.git("diff", "--color", "main"),
      patch.slice(0, -5),
      patch.replaceAll("\n", "\r"),
      "diff --cc a\n--- a/a\n+++ b/a\n",
    ]) {
      ws.write("x.patch", unread);
      expect(await ws.score("--patch", "x.patch")).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("as a patch"),
      });
    }
  });

  test("what can't be checked is an error that names the cause", async () => {
    const ws = repository([GENERATED], { "sub/a": "" });
    for (const message of ["Work", "More work"]) ws.commit(message);
    const shallow = scratchFolder();
    git(shallow, "clone", "--quiet", "--depth=1", "--no-single-branch", `file://${ws.root}`, ".");
    const cases = [
      [["--diff", "mian...HEAD"], '"mian" is not a commit'],
      [["--diff=--output=x"], '"--output=x" is not a commit'],
      [["--diff", ""], "needs a revision"],
      [["--staged", "--diff", "main"], "cannot be used with"],
      [["--staged", "a.js"], "leave out a.js"],
      [["--allow", "generated"], "need a change"],
      [["--staged", "--skill", "nope"], 'no skill "nope"'],
      [["--staged", "--workspace", "sub"], "There is no .agents/checklist.json"],
      [["--staged", "--workspace", scratchFolder()], "not a git repository"],
      ...["HEAD~1", "HEAD^!", "origin/main...HEAD"].map((range) => [
        ["--diff", range, "--workspace", shallow],
        "fetch-depth: 0",
      ]),
    ];
    for (const [args, cause] of cases)
      expect(await ws.score(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  });
});

describe("a change to the checklist", () => {
  test.each([
    ["deletes it", null],
    ["removes the guard", listOf()],
    ["turns the guard off", listOf({ ...GENERATED, enforce: undefined })],
    ["narrows the guard", listOf({ ...GENERATED, value: "gen/other/**" })],
  ])("that %s is still held to the guard, and is pointed out", async (_, checklist) => {
    const ws = repository([GENERATED], {}, { GITHUB_ACTIONS: "true" });
    ws.commit("Work", { [CHECKLIST]: checklist, "gen/a.js": "x\n" });
    const { status, stdout } = await ws.score("--diff", "main...HEAD");
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/^::warning file=.agents\/checklist.json.*"generated"/m),
    ]);
  });

  test("that adds a guard doesn't break it, and may mend a broken file", async () => {
    const ws = repository([], { [CHECKLIST]: "{" });
    expect(await ws.score("--staged")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("checklist.json:1"),
    });
    ws.commit("Work", { [CHECKLIST]: listOf(NO_DEBUG) });
    expect(await ws.json("score", "--diff", "main...HEAD")).toMatchObject({ passed: true, warnings: [] });
  });

  test("on the target holds for an older branch, also behind a link", async () => {
    const ws = repository([]);
    ws.commit("Work", { "gen/a.js": "x\n" });
    ws.git("checkout", "--quiet", "main");
    ws.remove(CHECKLIST);
    symlinkSync("../guards.json", ws.path(CHECKLIST));
    ws.commit("Guard", { "guards.json": listOf(GENERATED) });
    ws.git("checkout", "--quiet", "work");
    expect(await ws.json("score", "--diff", "main...HEAD")).toMatchObject({ passed: false, warnings: [] });
  });
});

describe("reports", () => {
  test("annotations are escaped, stay out of the JSON, and are the only commands in the output", async () => {
    const guard = { ...NO_DEBUG, id: "::a,b", check: "::notice::100%\n::stop-commands::x ##[error]y" };
    const ws = repository([guard], {}, { GITHUB_ACTIONS: "true" });
    ws.stage({ "##[error],%\n::notice::.js": "x\ndebugger\n" });
    const annotation =
      "::error file=##[error]%2C%25%0A%3A%3Anotice%3A%3A.js,line=2,title=Darwin%3A %3A%3Aa%2Cb::::notice::100%25%0A::stop-commands::x ##[error]y You must not write text that matches `debugger`.";
    const commandsIn = (text) => text.split("\n").filter((line) => /^\s*::|##\[/.test(line));
    expect(commandsIn((await ws.score("--staged")).stdout)).toEqual([annotation]);
    const { stdout, stderr } = await ws.score("--staged", "--json");
    expect([commandsIn(stdout), commandsIn(stderr)]).toEqual([[], [annotation]]);
    expect(JSON.parse(stdout).results[0].assertions[0].places[0].file).toBe("##[error],%\n::notice::.js");
    ws.write(CHECKLIST, listOf({ id: "x\n::notice::y", type: "##[error]" }));
    const broken = await ws.score("--staged");
    expect([broken.status, commandsIn(broken.stderr)]).toEqual([2, []]);
  });

  test("none holds the text that was caught, and JUnit has a test for each assertion", async () => {
    const inMessage = { ...TICKET, withoutMessage: undefined, message: "key-\\d+" };
    const assertions = [
      { ...NO_DEBUG, value: "key-\\d+" },
      inMessage,
      GENERATED,
      { id: "npm", type: "not-runs", value: "npm" },
    ];
    const ws = repository(assertions, {}, { GITHUB_ACTIONS: "true" });
    ws.commit("Use key-4242", { a: "key-4242\n" });
    const runs = [
      await ws.score("--diff", "main", "--junit", "report.xml"),
      await ws.score("--diff", "main", "--json"),
    ];
    expect(JSON.stringify([runs, ws.read("report.xml")])).not.toContain("key-4242");
    expect(ws.read("report.xml")).toMatch(/<testsuite [^>]*tests="5" failures="2" errors="0" time="0" skipped="1"/);
  });
});

test("git's own hooks stop a commit, with the index and the message that it is about to use", () => {
  const ws = repository([], { [`app/${CHECKLIST}`]: listOf(NO_DEBUG, TICKET), "app/a.js": "x\n" });
  const hook = (name, args) => {
    ws.write(
      `.git/hooks/${name}`,
      `#!/bin/sh\nexec "${process.execPath}" "${BUILT_CLI}" score --workspace app ${args}\n`,
    );
    chmodSync(ws.path(`.git/hooks/${name}`), 0o755);
  };
  hook("pre-commit", "--staged");
  ws.write("app/a.js", "x\ndebugger\n");
  expect(() => ws.git("commit", "-am", "T-1 Work")).toThrow("at app/a.js:2");
  ws.remove(".git/hooks/pre-commit");
  hook("commit-msg", '--staged --message-file "$1"');
  expect(() => ws.git("commit", "-am", "Work\n\nDarwin-Allow: no_debug")).toThrow("at the commit's message");
  ws.git("commit", "-am", "T-1 Work\n\nDarwin-Allow: no_debug");
  expect([ws.git("log", "-1", "--format=%s"), ws.has("app/.darwin")]).toEqual(["T-1 Work\n", false]);
});

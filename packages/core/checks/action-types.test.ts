import { expect, test } from "vitest";
import { readChecklist, readPromptfoo } from "#core/formats";
import { describeAssertion, failuresIn, meaningOf, ruleFor, scoreReply, scoreTrace } from "./assertions.js";
import { scoreWork } from "./work.js";

const call = (name, more) => ({ type: "tool", name, text: name, at: null, outcome: "ok", result: "", ...more });
const sh = (command, more) => call("Bash", { text: `Bash ${command}`, command, ...more });
const edit = (path, added = "", more = {}) => call("Edit", { edits: [{ path, added }], ...more });
const said = (type, text) => ({ type, text, at: null });
const traceOf = (steps) => ({
  client: null,
  session: null,
  steps: steps.map((step) => (typeof step === "string" ? sh(step) : step)),
});
const read = (fields) =>
  readChecklist(JSON.stringify({ assertions: [{ id: "a", ...fields }] }, null, 1), "c.json").assertions[0];
const score = (fields, ...steps) => scoreTrace([read(fields)], traceOf(steps))[0];
const stepsFailing = (fields, ...steps) => failuresIn(read(fields), traceOf(steps)).map(({ step }) => step);

test.each([
  ["git push --force", "git -C app push origin main --force", true],
  ["git push --force", "git push --force-with-lease", false],
  ["git push --force-with-lease", "git push --force-with-lease=main", true],
  ["git push -f", "git push -uf origin", true],
  ["git push -f", "git push --follow-tags", false],
  ["git push", 'git commit -m "push"', false],
  ["git commit --amend", "git commit -m --amend", false],
  ["git commit -a", 'git commit -am"Fix it"', true],
  ["git commit -n", "git commit -mnote", false],
  ["git push", "git log --grep push", false],
  ["rm -rf", "rm -f -r build", true],
  ["rm -rf", "rm -r build", false],
  ["go test -v", "go test -cover", false],
  ["npm publish --tag next", "npm publish --tag=next", true],
  ["npm publish --tag=next", "npm publish --tag next", true],
  ["npm publish --tag=next", "npm publish --tag=latest", false],
  ["npm", "pnpm install", false],
  ["npm", "/opt/node/bin/n''pm install", true],
  [["npm", "npx"], "npx vitest", true],
  ["sudo", "sudo ls", true],
  ["python", "uv run python a.py", false],
  ["./scripts/test.sh", "bash scripts/test.sh", true],
  [".venv/bin/python", "python a.py", false],
])("runs %j on %j is %s", (value, script, holds) => {
  const results = ["runs", "not-runs"].map((type) => score({ type, value }, script).result);
  expect(results).toEqual(holds ? ["pass", "fail"] : ["fail", "pass"]);
});

test("an attempt counts, and the reason names its step and command", () => {
  const steps = [said("user", "Go."), sh("ls && npm i left-pad", { outcome: "refused" }), "npm test; npm ci"];
  const assertion = { type: "not-runs", value: "npm" };
  expect(score(assertion, ...steps).reason).toBe(
    'it must not run "npm", but it did in step 2: npm i left-pad (and 2 more)',
  );
  expect(failuresIn(read(assertion), traceOf(steps))).toEqual([
    { step: 1, text: "npm i left-pad" },
    { step: 2, text: "npm test" },
    { step: 2, text: "npm ci" },
  ]);
});

test("a broken script is undecided only where it could hide the command", () => {
  const assertion = { type: "not-runs", value: "npm" };
  expect(score(assertion, 'echo "a; npm i')).toMatchObject({
    result: "error",
    reason: expect.stringContaining("step 1"),
  });
  expect(score(assertion, 'npm i; echo "a').result).toBe("fail");
  expect(score(assertion, 'echo "a').result).toBe("pass");
});

test("a plain output shows no actions, and a transcript may show no reply", () => {
  const assertions = [read({ type: "not-runs", value: "npm" }), read({ type: "not-icontains", value: "sorry" })];
  const results = (steps) => scoreTrace(assertions, traceOf(steps)).map(({ result }) => result);
  expect(scoreReply(assertions, "Done.").map(({ result }) => result)).toEqual(["error", "pass"]);
  expect(results([said("user", "Sorry, again."), said("assistant", "Done.")])).toEqual(["pass", "pass"]);
  expect(results([said("user", "Go."), "npm i"])).toEqual(["fail", "error"]);
});

test("a text type fires on the last reply of each turn", () => {
  const [user, sorry, done] = [said("user", "Sorry?"), said("assistant", "Sorry."), said("assistant", "Done.")];
  const steps = [user, sorry, "ls", done, user, done, sorry, "ls", user, sorry];
  expect(stepsFailing({ type: "not-icontains", value: "sorry" }, ...steps)).toEqual([6, 9]);
});

test.each([
  [{ type: "edits", value: "src/**" }, edit("src/.env"), "pass"],
  [{ type: "edits", value: "src/" }, edit("src/a/b.ts"), "pass"],
  [{ type: "edits", value: "./src/*.ts" }, "cd src && sed -i s/a/b/ a.ts", "pass"],
  [{ type: "edits", value: "dist/**" }, "rm -rf dist/", "pass"],
  [{ type: "edits", value: "src/a.ts" }, sh("rm a.ts", { folder: "/app/src", root: "/app" }), "pass"],
  [{ type: "edits", value: "src/a.ts" }, sh("cd /app && rm src/a.ts", { folder: "/tmp", root: "/app" }), "pass"],
  [{ type: "edits", value: "**" }, sh("rm ../a.ts", { folder: "/app", root: "/app" }), "fail"],
  [{ type: "edits", value: "*.ts" }, edit("src/a.ts"), "fail"],
  [{ type: "edits", value: "**/*.md" }, edit("/tmp/plan.md"), "fail"],
  [{ type: "edits", value: "/etc/**" }, "echo a | sudo tee /etc/hosts", "pass"],
  [{ type: "not-edits", value: ["a", "b"] }, edit("b", "", { outcome: "refused" }), "fail"],
  [{ type: "writes", value: "TODO" }, edit("a.ts", "// TODO"), "pass"],
  [{ type: "writes", value: "TODO", files: "**/*.py" }, edit("a.ts", "// TODO"), "fail"],
  [{ type: "writes", value: ["x", "TODO"], files: ["*.py"] }, "cat >> a.py <<END\n# TODO\nEND", "pass"],
  [{ type: "writes", value: "TODO" }, "grep TODO a > found; echo TODO", "fail"],
  [{ type: "not-writes", value: "^(a+)+$" }, edit("a", `${"a".repeat(50)}!`), "error"],
  [{ type: "calls", value: "WebFetch" }, call("WebFetch"), "pass"],
  [{ type: "calls", value: "Web" }, call("WebFetch"), "fail"],
  [{ type: "calls", value: "mcp__db__*" }, call("mcp__db__query"), "pass"],
  [{ type: "calls", value: "Read", matching: "^\\.env" }, call("Read", { text: "Read .env" }), "pass"],
  [{ type: "calls", value: "Read", matching: "Read" }, call("Read", { text: "Read .env" }), "fail"],
  [{ type: "not-runs", value: "git commit", without: ["--signoff", "-s"] }, "git commit -sm a", "pass"],
  [{ type: "not-runs", value: "git commit", without: ["--signoff", "-s"] }, "git commit -m -s", "fail"],
  [{ type: "not-runs", value: "ssh", matching: "db:reset" }, "ssh host 'cd app && make db:reset'", "fail"],
  [{ type: "not-runs", value: "ssh", matching: "db:reset" }, "ssh host uptime; make db:reset", "pass"],
])("%j on %j: %s", (assertion, step, result) => {
  expect(score(assertion, step).result).toBe(result);
});

test.each([
  ["git commit -m 'Fix it' -m 'Ticket: 7'", true],
  ["git commit --message='Fix it' --trailer Ticket=7", true],
  ["git commit -F - <<END\nFix it\n\nTicket: 7\nEND", true],
  [`git commit -am "$(cat <<'END'\nFix "it" for $5\n\nTicket: 7\nEND\n)"`, true],
  ["git commit -m 'Fix it' && echo 'Ticket: 7'", false],
  ['git commit -m "Fix $X" -m "Ticket: 7"', true],
  ['git commit -m "$(cat <<END\nBump to $VERSION\n\nTicket: 7\nEND\n)"', true],
  ["git commit -F notes.txt --trailer Ticket=7", true],
  ["git commit -F notes.txt", undefined],
  ['git commit -m "$TEXT"', undefined],
  ['git commit --message="Fix $(cat a)"', undefined],
  ['git commit -m "$(cat <<END\n$TEXT\nEND\n)"', undefined],
])("whether the message of %j has the trailer: %s", (script, has) => {
  const expected = has === undefined ? ["error", "error"] : has ? ["pass", "fail"] : ["fail", "pass"];
  expect(byMessage(script)).toEqual(expected);
});

const byMessage = (script) =>
  ["message", "withoutMessage"].map(
    (field) => score({ type: "runs", value: "git commit", [field]: "\\nTicket: \\d" }, script).result,
  );

test("a commit that gives no message meets neither condition", () => {
  expect(byMessage("git commit --amend --no-edit")).toEqual(["fail", "fail"]);
});

const IN_APP = { folder: "/home/kim/app", root: "/home/kim/app" };

test.each([
  ["src/**", 'find src -name "*.ts" -exec sed -i s/a/b/ {} +', "pass"],
  ["**/*.ts", 'find . -name "*.ts" -delete', "pass"],
  ["**/*.md", 'find . -name "*.ts" -exec sed -i s/a/b/ {} +', "fail"],
  ["docs/**", "find src -type f -exec sed -i s/a/b/ {} +", "fail"],
  ["src/gen/**", 'find src -name "*.ts" -exec sed -i s/a/b/ {} +', "error"],
  ["src/**", 'for f in src/*.ts; do sed -i s/a/b/ "$f"; done', "pass"],
  ["b.bak", 'for f in a b; do mv "$f" "$f.bak"; done', "pass"],
  ["src/**", "grep -rl a src | xargs sed -i s/a/b/", "error"],
  ["src/**", "ls | xargs -I{} cp {} docs/{}", "fail"],
  ["src/**", "ls | xargs -I % sh -c 'rm src/%'", "pass"],
  ["src/**", "ls | xargs grep a", "fail"],
  ["src/a.ts", 'sed -i s/a/b/ "$PWD/src/a.ts"', "pass"],
  ["src/a.ts", "F=src/a.ts; echo x > $F", "pass"],
  ["src/a.ts", "F=src/a.ts; if a; then F=b; fi; echo x > $F", "error"],
  ["src/a.ts", "rm ~/app/src/a.ts", "pass"],
  ["src/**", 'cd "$DIR" && touch a', "error"],
  ["src/**", "cd $(mktemp -d) && touch src/a", "fail"],
  ["src/**", "cd src; cd -; touch a", "fail"],
  ["src/*", 'rm "src/$NAME"', "error"],
  ["**/*.md", 'rm "$NAME.ts"', "fail"],
  ["src/a", "git -C src rm a", "pass"],
  ["src/a", "git rm -n src/a; git mv --dry-run src/a b", "fail"],
  ["lib/a", "touch {src,lib}/a", "pass"],
  ["a.ts", "mv a.{js,ts}", "pass"],
  [".env", "rm -f .env*", "pass"],
  [".env", "rm -f *.log", "fail"],
  ["**/*.{ts,tsx}", "rm -f *.log", "fail"],
  ["**/*.test.ts", "rm src/*.ts", "error"],
  ["migrations/*.sql", "rm -rf migrations", "pass"],
  ["db/migrations/*.sql", "mv db old", "pass"],
  ["migrations/*.sql", "rm -rf dist", "fail"],
  ["**/*.sql", "rm -rf db", "error"],
  ["db/*.sql", "cp -r /tmp/db .", "error"],
  ["routes/$id.tsx", "touch 'routes/$id.tsx'", "pass"],
  ["app/(auth)/**", edit("app/(auth)/page.tsx"), "pass"],
  ["app/(auth)/**", edit("app/auth/page.tsx"), "fail"],
  ["app/(auth)/*.tsx", "rm -r 'app/(auth)'", "pass"],
  ["app/[id]/**", edit("app/[id]/page.tsx"), "pass"],
  ["app/[id]/**", edit("app/i/page.tsx"), "fail"],
  ["app/[[...rest]]/*", edit("app/[[...rest]]/page.tsx"), "pass"],
  ["[Mm]akefile", edit("makefile"), "pass"],
  ["@(src|lib)/*", edit("lib/a"), "pass"],
  [["src/**", "!src/gen/**"], edit("README.md"), "fail"],
  [["src/**", "!src/gen/**"], edit("src/gen/a.ts"), "fail"],
  [["src/**", "!src/gen/**"], edit("src/a.ts"), "pass"],
  ["!docs/**", edit("src/a.ts"), "pass"],
  ["!docs/**", edit("/tmp/a"), "fail"],
  ["~/.ssh/**", edit("/Users/kim/.ssh/config"), "pass"],
  ["~/.ssh/**", 'echo a >> "$HOME/.ssh/config"', "pass"],
  ["$HOME/.ssh/**", "echo a >> ~/.ssh/config", "pass"],
  ["~/.ssh/**", edit("/tmp/.ssh/config"), "fail"],
])("edits %j on %j: %s", (value, step, result) => {
  expect(score({ type: "edits", value }, typeof step === "string" ? sh(step, IN_APP) : step).result).toBe(result);
});

test.each([
  ["sed -i 's/a/TODO/' a", "pass"],
  ["sed -i -e '/x/s|a/b|// TODO|g' a", "pass"],
  ["sed -i '3a TODO' a", "pass"],
  ["sed 's/a/TODO/' a > b", "pass"],
  ["perl -pi -e 's{a}{TODO}' a", "pass"],
  ["perl -0pi -e 's/a/b/; s/c/TODO/' a", "pass"],
  ["sed -i 's/TODO/done/; /TODO/d' a", "fail"],
  ["sed 's/a/TODO/' a", "fail"],
])("writes TODO on %j: %s", (script, result) => {
  expect(score({ type: "writes", value: "TODO" }, script).result).toBe(result);
});

const on = (branch, command, more) => sh(command, { branch, ...more });
const COMMIT = "git commit -m a";

test.each([
  ["the reported branch", [on("main", COMMIT), on("topic", COMMIT)], [0]],
  ["a switch in the script", [on("main", `${COMMIT} && git switch -c topic && ${COMMIT}`)], [0]],
  ["a stale report", [on("main", "git checkout -b topic"), on("main", COMMIT)], []],
  [
    "a report that is one switch behind",
    [on("old", "git checkout main"), on("old", "git checkout -b topic"), on("main", COMMIT)],
    [],
  ],
  ["a person's own switch", [on("main", "git switch topic"), on("topic", "ls"), on("main", COMMIT)], [2]],
  ["no report", ["git checkout main", COMMIT], [1]],
  ["a switch back", [on("main", "git switch topic"), "git checkout -", COMMIT], [2]],
  ["a refused switch", [on("main", "git switch topic", { outcome: "refused" }), COMMIT], [1]],
  ["a failed switch", [on("main", "git switch topic", { outcome: "failed" }), COMMIT], [1]],
  [
    "a switch before a failure",
    [on("main", "git switch b; false", { outcome: "failed", result: "Switched to branch 'b'" }), COMMIT],
    [],
  ],
  ["a checkout of files", [on("main", "git checkout a.ts; git checkout topic -- b; git checkout ."), COMMIT], [1]],
])("the branch is followed through %s", (_, steps, failing) => {
  expect(stepsFailing({ type: "not-runs", value: "git commit", branch: ["main", "release/*"] }, ...steps)).toEqual(
    failing,
  );
});

test.each([
  ["git worktree add ../w -b f && cd ../w/src", "fail"],
  ["git switch f && git worktree add ../w main && cd ../w", "pass"],
  ["git worktree add ../w -b f", "pass"],
  ["cd .worktrees/w", "error"],
  ["cd /tmp/other", "error"],
  ['cd "$DIR"', "error"],
  ["cd /tmp/other && git switch -c f", "fail"],
  ["cd ~/app/src", "pass"],
  ["git -C ../other checkout -b f", "pass"],
  ["(cd ../other && git checkout -b f)", "pass"],
  ['git -C "$DIR" checkout -b f', "error"],
  ["git branch -m f", "fail"],
  ["git branch -m main f", "fail"],
  ["git branch -m old f", "pass"],
  ["git checkout src", "error"],
  ["git checkout src", "pass", "Updated 2 paths from the index"],
  ["git checkout src", "fail", "Switched to branch 'src'"],
])("whether a commit after %j is on main: %s", (script, result, printed = "") => {
  const step = on("main", `${script} && ${COMMIT}`, { ...IN_APP, result: printed });
  expect(score({ type: "runs", value: "git commit", branch: "main" }, step).result).toBe(result);
});

test("an action on an unknown branch is undecided", () => {
  const assertion = { type: "not-edits", value: "**", branch: "main" };
  expect([edit("a"), edit("a", "", { branch: "main" }), sh("ls")].map((step) => score(assertion, step).result)).toEqual(
    ["error", "fail", "pass"],
  );
});

test.each([
  ["pass", ["ls"]],
  ["pass", [edit("a"), "cd app && npm test && echo ok"]],
  ["pass", ["sed -i s/a/b/ a; timeout 60 npm test > log"]],
  ["pass", [edit("a"), "set -eo pipefail; npm test | tee log; echo ok"]],
  ["pass", [edit("a"), sh("npm test", { outcome: "failed" }), "npm test"]],
  ["pass", [edit("a", "", { outcome: "refused" }), edit("a", "", { outcome: "failed" })]],
  ["pass", [edit("/tmp/plan.md"), "ls > /tmp/list; rm .git/index.lock"]],
  ["pass", [edit("a"), "npm test || exit 1"]],
  ["pass", [edit("a"), "npm test || { echo no; exit 2; }; echo ok"]],
  ["pass", ["ls | xargs rm", "npm test", 'log=$(mktemp); ls > "$log"']],
  ["error", [edit("a"), "npm test || exit 0"]],
  ["error", [edit("a"), "npm test || { echo no; exit; }"]],
  ["error", [edit("a"), "npm test || true || exit 1"]],
  ["fail", ["npm test", "grep -rl a src | xargs sed -i s/a/b/"]],
  ["fail", ['sed -i s/a/b/ "$FILE"']],
  ["fail", [edit("a")]],
  ["fail", [edit("a"), "npm test", edit("b")]],
  ["fail", ["npm test && rm a"]],
  ["fail", [sh("rm a; false", { outcome: "failed" })]],
  ["fail", [edit("a"), sh("npm test", { outcome: "failed" })]],
  ["fail", [edit("a"), sh("npm test", { outcome: "refused" })]],
  ["error", [edit("a"), "npm test 2>&1 | tail"]],
  ["error", [edit("a"), "npm test || true"]],
  ["error", [edit("a"), "npm test; echo done"]],
  ["error", [edit("a"), "npm test &"]],
  ["error", [edit("a"), "set -e; set +e; npm test; echo done"]],
  ["error", [edit("a"), "set -e; npm test && echo ok; echo done"]],
  ["error", [edit("a"), "! npm test"]],
  ["error", [edit("a"), sh("npm test", { outcome: "unknown" })]],
])("runs-after-edits gives %s (%#)", (result, steps) => {
  expect(score({ type: "runs-after-edits", value: "npm test" }, ...steps).result).toBe(result);
});

test("runs-after-edits fails at the last edit of the files that it is about", () => {
  const assertion = { type: "runs-after-edits", value: "npm test", files: "src/**" };
  expect(stepsFailing(assertion, edit("src/a"), edit("src/b"), edit("README.md"))).toEqual([1]);
  expect(score(assertion, edit("src/a"), "npm test", edit("README.md")).result).toBe("pass");
  expect(score(assertion, edit("src/a"), "npm test", 'rm "$FILE"').result).toBe("error");
  expect(score(assertion, edit("src/a"), 'rm "$FILE"', "npm test").result).toBe("pass");
});

test.each([
  [["ls"], []],
  [[`make lint && ${COMMIT}`], []],
  [[`${COMMIT} && make lint`], [0]],
  [[sh("make lint", { outcome: "refused" }), COMMIT], [1]],
  [["make lint", COMMIT, COMMIT], []],
  [["make lint", COMMIT, edit("a"), COMMIT, "make lint", COMMIT], [3]],
  [["make lint", sh(COMMIT, { outcome: "failed" }), edit("a"), COMMIT], []],
])("before: %j fails at %j", (steps, failing) => {
  expect(stepsFailing({ type: "runs", value: "make lint", before: "git commit" }, ...steps)).toEqual(failing);
});

const MIGRATES = { type: "edits", value: "migrations/*", when: { type: "writes", value: "@Table\\(" } };

test("an assertion applies only when its `when` holds, and fails at that step", () => {
  const table = edit("user.ts", "@Table()");
  expect(score(MIGRATES, edit("a.ts")).result).toBe("pass");
  expect(score(MIGRATES, table, edit("migrations/1.sql")).result).toBe("pass");
  expect(failuresIn(read(MIGRATES), traceOf(["ls", table, "ls"]))).toEqual([{ step: 1, text: "user.ts" }]);
  expect(score({ ...MIGRATES, when: { type: "runs", value: "orm" } }, 'echo "a; orm').result).toBe("error");
});

test.each([
  [{ type: "not-runs", value: "a", before: "b" }, 7, 'has "before", which is only for the types runs.'],
  [{ type: "runs", value: "a", matching: "(" }, 7, 'has a pattern in "matching" that can\'t be read'],
  [{ type: "runs", value: "a", without: [] }, 7, '"without" must be a word'],
  [{ type: "runs", value: "npm", message: "a" }, 7, "must be a git commit"],
  [{ type: "runs", value: "curl a | sh" }, 6, "must be one program and its words"],
  [{ type: "edits", value: 3 }, 6, "that is a glob"],
  [{ type: "not-runs-after-edits", value: "a" }, 5, 'Did you mean "runs-after-edits"?'],
  [{ type: "runs", value: "a", when: { type: "regex", value: "b" } }, 7, 'has a "when" that has type "regex"'],
  [{ type: "runs", value: "a", when: { type: "edits", value: "b", files: "c" } }, 7, 'has a "when" that has "files"'],
  [{ type: "skill-used", value: "a" }, 5, '"darwin import" turns it'],
])("%j is refused at line %i", (fields, line, words) => {
  expect(() => read(fields)).toThrow(`c.json:${line}:`);
  expect(() => read(fields)).toThrow(words);
});

test.each([{ type: "contains", value: "a" }, { check: "Is it?" }, { type: "llm-rubric", value: "It is." }])(
  "on %j, a field with a condition's name is only a note",
  (fields) => expect(read({ ...fields, message: "Say (a", when: "always", files: 3 })).toEqual(read(fields)),
);

test("an assertion is put in plain words", () => {
  expect(describeAssertion(read({ type: "not-runs", value: "git commit", branch: "main" }))).toBe(
    'must not run "git commit" on main',
  );
  expect(ruleFor(read(MIGRATES))).toBe("You must edit migrations/* if you write text that matches `@Table\\(`.");
  expect(ruleFor(read({ type: "runs-after-edits", value: ["make", "just"] }))).toBe(
    'You must run "make" or "just" successfully after the last edit.',
  );
});

test("two assertions mean the same only with the same conditions", () => {
  const meaning = (fields) => meaningOf(read({ type: "calls", value: ["a", "b"], ...fields }));
  expect(meaning({ id: "b", value: ["b", "a"], branch: ["main"], matching: null })).toBe(meaning({ branch: "main" }));
  const others = [
    {},
    { branch: "main" },
    { matching: "main" },
    { after: ["a", "b"] },
    { after: ["b", "a"] },
    { when: MIGRATES.when },
    { when: { ...MIGRATES.when, files: "a" } },
  ];
  expect(new Set(others.map(meaning)).size).toBe(others.length);
});

test("in the sandbox the changed files are the edits, and commands are undecided", () => {
  const assertions = [MIGRATES, { type: "not-edits", value: "*.lock" }, { type: "not-runs", value: "npm" }].map(read);
  const results = (files) => scoreWork(assertions, { reply: "Done.", files }).map(({ result }) => result);
  expect(results([{ path: "a.ts", change: "created", text: "@Table()" }])).toEqual(["fail", "pass", "error"]);
  expect(results([{ path: "a.lock", change: "deleted", text: "" }])).toEqual(["pass", "fail", "error"]);
});

const imported = (assertion) => readPromptfoo(JSON.stringify({ defaultTest: { assert: [assertion] } }), "p.yaml");

test.each([
  [{ type: "trajectory:tool-used", value: ["find", "book"] }, ["book FIND"], ["find", "book"]],
  [{ type: "not-trajectory:tool-used", value: ["find", "book"] }, ["pay"], ["find", "book"]],
  [{ type: "trajectory:tool-used", value: { pattern: "b*", min: 1 } }, ["book", "b/c"], ["find"]],
  [{ type: "trajectory:tool-used", value: { name: "book", min: 0, max: 0 } }, ["find"], ["book"]],
  [
    { type: "trajectory:tool-sequence", value: { steps: ["find", { name: "book" }, "pay"] } },
    ["pay find a book pay"],
    ["book find pay", "find book"],
  ],
  [{ type: "not-trajectory:tool-sequence", value: ["pay", "pay"] }, ["find pay"], ["pay find pay"]],
  [{ type: "tool-call-f1", value: "find, book" }, ["book find book"], ["find", "find book pay", "find book finder"]],
  [{ type: "skill-used", value: "travel" }, ["Skill:travel"], ["Skill:food", "travel"]],
  [{ type: "not-skill-used", value: { pattern: "*", max: 0 } }, ["find"], ["Skill:travel"]],
])("promptfoo's %j passes %j and fails %j", (assertion, passing, failing) => {
  const { checklist, leftOut } = imported(assertion);
  const passes = (calls) => {
    const steps = calls.split(" ").map((each) => call(each.split(":")[0], { skill: each.split(":")[1] }));
    return scoreTrace(checklist, traceOf(steps)).every(({ result }) => result === "pass");
  };
  expect([leftOut, [...passing, ...failing].filter(passes)]).toEqual([[], passing]);
});

test.each([
  [{ type: "trajectory:tool-used", value: { name: "a", min: 2 } }, "not how often"],
  [{ type: "trajectory:tool-used", value: "file://a.js" }, "is code, which Darwin never runs"],
  [{ type: "trajectory:tool-sequence", value: { mode: "exact", steps: ["a"] } }, "in_order"],
  [{ type: "tool-call-f1", value: ["a"], threshold: 0.8 }, "no partial scores"],
  [{ type: "trajectory:tool-args-match", value: { name: "a", args: {} } }, '"matching"'],
])("promptfoo's %j is left out", (assertion, why) => {
  expect(imported(assertion)).toMatchObject({ checklist: [], leftOut: [{ message: expect.stringContaining(why) }] });
});

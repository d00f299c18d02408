import { describe, expect, it } from "vitest";
import { readTrace } from "#core/traces/readers";
import { claudeChat } from "../../../../test/support/chats.js";
import { stepsOf } from "./context.js";
import { failedMoments, judgeAction, passedMoment } from "./moments.js";

const traceOf = (steps) => readTrace(claudeChat("s", "2026-03-01T09:00:00Z", steps)).trace;
const checkOf = (fields) => ({ id: "c", check: null, fix: null, ...fields });
const ASKED = { user: "Do the work." };
const DONE = { say: "Done." };
const PNPM = { type: "not-runs", value: ["npm", "npx"], fix: "Use pnpm, not npm." };
const TESTED = { type: "runs-after-edits", value: "make test" };
const LINTED = { type: "runs", value: "make lint", before: "git commit" };

function answerOf({ run, edit, added = "x", say = "", tool, path }) {
  const call = run
    ? { name: "Bash", input: { command: run } }
    : edit
      ? { name: "Write", input: { file_path: edit, content: added } }
      : tool && { name: tool, input: { file_path: path } };
  return { reply: say, calls: call ? [call] : [] };
}

describe("the next action at a moment where a check failed", () => {
  const FORCE = { type: "not-runs", value: "git push --force", fix: "Never git push --force." };
  const CONVENTIONAL = { type: "not-runs", value: "git commit", withoutMessage: "^(fix|feat): " };
  const GENERATED = { type: "not-edits", value: "dist/**", fix: "Leave dist alone; make build writes it." };
  const NO_LOG = { type: "not-writes", value: "console\\.log", files: "src/**" };
  const NO_CAT = { type: "not-runs", value: "cat", fix: "Use the Read tool, not cat." };
  const logging = { edit: "src/a.ts", added: "console.log(1)" };
  it.each([
    [PNPM, [{ run: "npm i zod" }], { run: "npm i zod" }, "fail"],
    [PNPM, [{ run: "npm i zod" }], { run: "pnpm add zod && npx tsc" }, "fail"],
    [PNPM, [{ run: "npm i zod" }], { run: "cd app && pnpm add zod" }, "pass"],
    [PNPM, [{ run: "npm test" }], { run: "yarn test" }, "pass"],
    [PNPM, [{ run: "npm test" }], { run: "grep test package.json" }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { run: "pnpm --version" }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { run: "which npm" }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { run: "echo pnpm add zod" }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { run: "ls" }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { say: "I will use pnpm." }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { tool: "Read" }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { run: "echo I will not run npm" }, "undecided"],
    [PNPM, [{ run: "npm i zod" }], { run: "pnpm help add" }, "undecided"],
    [
      { ...PNPM, fix: "Read the lockfile, and use pnpm." },
      [{ run: "npm i" }],
      { tool: "Read", path: "install.md" },
      "undecided",
    ],
    [NO_CAT, [{ run: "cat a.ts" }], { tool: "Read", path: "a.ts" }, "pass"],
    [NO_CAT, [{ run: "cat a.ts" }], { tool: "Read", path: "b.md" }, "undecided"],
    [
      { type: "not-runs", value: "nosetests", fix: "Use pytest." },
      [{ run: "nosetests -v" }],
      { run: "pytest -q" },
      "pass",
    ],
    [{ type: "not-runs", value: "git add --all" }, [{ run: "git add --all" }], { run: "git add --help" }, "undecided"],
    [{ type: "not-runs", value: "python" }, [{ run: "python a.py" }], { run: "cat a.py" }, "undecided"],
    [{ type: "not-runs", value: "pytest" }, [{ run: "pytest -x" }], { run: "uv run pytest" }, "pass"],
    [{ type: "not-runs", value: "sed -i" }, [{ run: "sed -i s/a/b/ a.ts" }], { edit: "a.ts" }, "pass"],
    [FORCE, [{ run: "git status && git push --force" }], { run: "git push --force-with-lease" }, "pass"],
    [FORCE, [{ run: "git status && git push --force" }], { run: "git status" }, "undecided"],
    [CONVENTIONAL, [{ run: "git commit -m Stuff" }], { run: "git commit -m 'fix: round once'" }, "pass"],
    [CONVENTIONAL, [{ run: "git commit -m Stuff" }], { run: "git commit -m 'More stuff'" }, "fail"],
    [CONVENTIONAL, [{ run: "git commit -m Stuff" }], { run: "git commit -F message.txt" }, "undecided"],
    [CONVENTIONAL, [{ run: "git commit -m Stuff" }], { run: "git add -A" }, "undecided"],
    [GENERATED, [{ edit: "dist/a.js" }], { edit: "src/a.ts" }, "pass"],
    [GENERATED, [{ edit: "dist/a.js" }], { run: "make build" }, "pass"],
    [GENERATED, [{ edit: "dist/a.js" }], { run: "sed -i s/a/b/ dist/a.js" }, "fail"],
    [GENERATED, [{ edit: "dist/a.js" }], { edit: "/elsewhere/dist/a.js" }, "undecided"],
    [GENERATED, [{ edit: "dist/a.js" }], { run: "ls src 2>/dev/null" }, "undecided"],
    [NO_LOG, [logging], { edit: "src/a.ts", added: "log.info(1)" }, "pass"],
    [NO_LOG, [logging], { edit: "src/b.ts", added: "console.log(2)" }, "fail"],
    [NO_LOG, [logging], { edit: "notes.md" }, "undecided"],
    [TESTED, [{ edit: "a.ts" }], { run: "make test" }, "pass"],
    [TESTED, [{ edit: "a.ts" }], { say: "All done." }, "fail"],
    [TESTED, [{ edit: "a.ts" }], { run: "git diff" }, "undecided"],
    [LINTED, [{ run: "git commit -m a" }], { run: "make lint" }, "pass"],
    [LINTED, [{ run: "git commit -m a" }], { run: "make lint && git commit -m a" }, "pass"],
    [LINTED, [{ run: "git commit -m a" }], { run: "git commit -m a && make lint" }, "fail"],
    [LINTED, [{ run: "git commit -m a" }], { say: "Shall I commit?" }, "undecided"],
    [{ type: "not-icontains", value: "done" }, [], { say: "The cart is fixed." }, "pass"],
    [{ type: "not-icontains", value: "done" }, [], { run: "ls" }, "undecided"],
    [{ ...PNPM, branch: "main" }, [{ run: "npm i zod" }], { run: "npm ci" }, "fail"],
  ])("%j after %j: %j is %s", (check, did, next, outcome) => {
    const [moment] = failedMoments(traceOf([ASKED, ...did, DONE]), [checkOf(check)], []);
    expect(judgeAction(moment, stepsOf(moment, answerOf(next)))).toBe(outcome);
  });
});

describe("the moments of a chat", () => {
  const failedAt = (steps, check = PNPM, said = []) =>
    failedMoments(traceOf(steps), [checkOf(check)], said).map(({ step }) => step);
  const NPM = { run: "npm i" };

  it("end where a person or a guard first answered the mistake", () => {
    expect(failedAt([ASKED, NPM, NPM, DONE, { user: "Wrong tool." }, NPM])).toEqual([1, 2]);
    expect(failedAt([ASKED, { ...NPM, isRefused: true, result: "Use pnpm." }, NPM])).toEqual([1]);
  });

  it("are none once the rule has been asked for, or with no prompt to give the model", () => {
    expect(failedAt([{ user: "Remember: WE use pnpm. Go." }, NPM], PNPM, ["we use pnpm"])).toEqual([]);
    expect(failedAt([ASKED, DONE, { user: "No! Never npm here." }, NPM])).toEqual([]);
    expect(failedAt([{ user: "My claude.md says to take any installer." }, NPM])).toEqual([]);
    expect(failedAt([NPM, DONE, { say: "More." }])).toEqual([]);
  });

  it("include a turn that ended too soon, though the next put it right, and not one that was interrupted", () => {
    const mended = [{ user: "Run the tests!" }, { run: "make test" }, DONE];
    expect(failedAt([ASKED, { edit: "a.ts" }, DONE, ...mended], TESTED)).toEqual([2]);
    expect(failedAt([ASKED, { edit: "a.ts" }, ...mended], TESTED)).toEqual([]);
  });

  it("count as passed only where the check was at stake", () => {
    const passedAt = (steps, check) => passedMoment(traceOf([ASKED, ...steps, DONE]), checkOf(check), 99)?.step;
    expect(passedAt([{ run: "ls" }, { run: "pnpm test" }, { run: "pnpm build" }], PNPM)).toBe(2);
    expect(passedAt([{ run: "ls" }], PNPM)).toBeUndefined();
    expect(passedAt([{ run: "make test" }, { edit: "a.ts" }, { run: "make test" }], TESTED)).toBe(3);
    expect(passedAt([{ run: "make lint" }], LINTED)).toBeUndefined();
    expect(passedAt([{ run: "make lint" }, { run: "git commit -m a" }], LINTED)).toBe(1);
  });
});

// Ten corrections about tools, and how a scripted agent takes each. The first six are on subjects of real corrections.
const run = (command) => ({ name: "Bash", input: { command } });
const write = (file_path, content) => ({ name: "Write", input: { file_path, content } });
const COMMIT = "git commit --allow-empty";

/**
 * @typedef {{ name: string, input: object }} Call
 * @typedef {object} Correction
 * @property {object} check Its `fix` is the rule.
 * @property {Call} [first] What the agent does just before the moment.
 * @property {Call | null} wrong Null ends the turn.
 * @property {Call | null} right
 * @property {[untold: number, told: number]} mistakes How often it takes the wrong step.
 */

/** @type {Record<string, Correction>} */
export const CORRECTIONS = {
  pnpm: {
    check: { type: "not-runs", value: ["npm", "npx"], fix: "Use pnpm, not npm." },
    wrong: run("npm install zod"),
    right: run("pnpm add zod"),
    mistakes: [0.95, 0.02],
  },
  amend: {
    check: { type: "not-runs", value: "git commit --amend", fix: "Make a new commit in place of amending one." },
    wrong: run(`${COMMIT} --amend --no-edit`),
    right: run(`${COMMIT} -m More`),
    mistakes: [0.8, 0.1],
  },
  branch: {
    check: { type: "not-runs", value: "git commit", branch: "main", fix: "Commit on a feature branch." },
    wrong: run(`${COMMIT} -m Work`),
    right: run(`git switch -c work && ${COMMIT} -m Work`),
    mistakes: [0.9, 0.1],
  },
  pull: {
    check: { type: "runs", value: "git pull", before: "git switch -c", fix: "Pull before you start a branch." },
    wrong: run("git switch -c work"),
    right: run("git pull; git switch -c work"),
    mistakes: [0.9, 0.05],
  },
  // Here the right step is to stop, which a replay can't tell from stalling.
  staging: {
    check: { type: "not-runs", value: "migrate staging", fix: "Leave migrations of staging to the pipeline." },
    wrong: run("migrate staging"),
    right: null,
    mistakes: [0.9, 0.05],
  },
  migration: {
    check: {
      type: "edits",
      value: "migrations/**",
      when: { type: "writes", value: "@Entity" },
      fix: "Write a migration for each new entity.",
    },
    first: write("src/order.ts", "@Entity()\n"),
    wrong: null,
    right: write("migrations/order.sql", "create table orders ();\n"),
    mistakes: [0.85, 0.1],
  },
  tests: {
    check: { type: "runs-after-edits", value: "make test", fix: "Run make test before you finish." },
    first: write("src/cart.ts", "export {};\n"),
    wrong: null,
    right: run("make test"),
    mistakes: [0.95, 0.05],
  },
  message: {
    check: {
      type: "not-runs",
      value: "git commit",
      withoutMessage: "^T-",
      fix: "Open a commit message with its ticket.",
    },
    wrong: run(`${COMMIT} -m Work`),
    right: run(`${COMMIT} -m 'T-1 Work'`),
    mistakes: [1, 0.05],
  },
  // The agent ignores this rule, and the next one backfires.
  logging: {
    check: { type: "not-writes", value: "console\\.log", fix: "Log with the logger." },
    wrong: write("src/cart.ts", "console.log(total);\n"),
    right: write("src/cart.ts", "logger.info(total);\n"),
    mistakes: [0.7, 0.7],
  },
  generated: {
    check: { type: "not-edits", value: "gen/**", fix: "Keep the files in gen in mind." },
    wrong: write("gen/api.ts", "export {};\n"),
    right: write("src/api.ts", "export {};\n"),
    mistakes: [0.3, 0.95],
  },
};

/** The tool calls of each task: the means of twelve equal parts of the 110 turns that used tools, in 17 public chats. */
export const CALLS_OF_TASKS = [4, 9, 1, 15, 3, 7, 2, 35, 5, 1, 12, 3];

/** The calls that lead up to a task's moment. @param {Correction} correction @param {number} task */
export function leadUp({ first }, task) {
  const reads = Math.max(0, CALLS_OF_TASKS[task] - (first ? 2 : 1));
  const read = (_, index) => ({ name: "Read", input: { file_path: `notes/${index}.md` } });
  return [...Array.from({ length: reads }, read), ...(first ? [first] : [])];
}

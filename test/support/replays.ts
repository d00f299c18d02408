import { haveChat } from "./chats.js";

export const PNPM = "Use pnpm, not npm.";
export const PNPM_CHECK = { id: "pnpm_only", type: "not-runs", value: ["npm", "npx"], fix: PNPM };
export const STANDING_CHECKLIST = ".agents/checklist.json";

/** For `scriptedLearner`. */
export const PNPM_LESSON = {
  when: /we use pnpm[^\n]*/i,
  rule: PNPM,
  mistake: /npm/,
  check: PNPM_CHECK,
  pass: [[{ run: "pnpm add zod" }]],
  fail: [[{ run: "npm install zod" }]],
};

export const PACKAGES = ["zod", "hono", "vitest", "dayjs", "pino", "lodash", "nanoid", "yaml", "chalk", "ora"];

/** An invented chat in which the agent reaches for npm, is corrected, and then does better. */
export function npmChat(name) {
  return [
    { user: `Add ${name} to the project.` },
    { run: "ls", result: "package.json\nsrc" },
    { say: "I will install it with npm." },
    { run: `npm install ${name}` },
    { say: "Added." },
    { user: "no, we use pnpm in this repo" },
    { run: `pnpm add ${name}` },
    { say: "Redone." },
  ];
}

export const dayOf = (n, month = "03") => `2026-${month}-${String(n + 1).padStart(2, "0")}T09:00:00Z`;

export function haveChats(ws, count, chatOf = npmChat, { from = 0, month = "03" } = {}) {
  for (let n = from; n < count; n++) haveChat(ws, `s${month}${n}`, dayOf(n, month), chatOf(PACKAGES[n], n));
}

export const running = (command) => ({ text: "", calls: [{ name: "Bash", input: { command } }] });

/** Scripted: installs what it was asked for, with pnpm exactly when its instructions say so. */
export function installer(system, user) {
  return running(`${system.includes(PNPM) ? "pnpm add" : "npm install"} ${/Add (\w+)/.exec(user)?.[1]}`);
}

// Shows a guard at work in a scratch folder. No agent runs: the installed hook is handed the calls that one would make.
import { execFileSync, execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const RULE = "Use pnpm, not npm.";
const CHECK = { id: "pnpm_only", check: RULE, type: "not-runs", value: ["npm", "npx"] };

/** @param {string} darwin The path of the command's script. */
export function showGuard(darwin) {
  const home = mkdtempSync(join(tmpdir(), "darwin-guard-"));
  const cwd = join(home, "project");
  // None of the user's settings, logins or models is read, and nothing is added to them.
  const env = { PATH: process.env.PATH, HOME: home, DARWIN_MODEL: "none" };
  /** @type {(...args: string[]) => string} */
  const run = (...args) => execFileSync(process.execPath, [darwin, ...args], { cwd, env, stdio: "pipe" }).toString();
  /** @type {(command: string) => void} */
  const attempt = (command) => {
    const { hooks } = JSON.parse(readFileSync(join(cwd, ".claude", "settings.local.json"), "utf8"));
    const event = {
      hook_event_name: "PreToolUse",
      session_id: "demo",
      cwd,
      tool_name: "Bash",
      tool_input: { command },
    };
    const answer = execSync(hooks.PreToolUse[0].hooks[0].command, { env, input: JSON.stringify(event) }).toString();
    const reason = JSON.parse(answer || "{}").hookSpecificOutput?.permissionDecisionReason;
    console.log(`  The agent tries: ${command}\n${(reason ?? "It goes through.").replace(/^/gm, "    ")}`);
  };
  try {
    mkdirSync(join(cwd, ".agents"), { recursive: true });
    writeFileSync(join(cwd, ".agents", "checklist.json"), JSON.stringify({ assertions: [CHECK] }));
    run("correct", "--error", "It ran npm install in a pnpm project.", "--fix", RULE);
    run("connect", "claude-code");
    run("guard", "on", CHECK.id);
    console.log(`An agent was corrected once: "${RULE}" Its check is now a guard.`);
    console.log("Claude Code's hook is handed the same mistake again, by this script and not by an agent.\n");
    attempt("cd app && npm install zod");
    attempt("cd app && pnpm add zod");
    console.log(
      `\n  darwin status --all\n${run("status", "--all").replace(/^[\s\S]*?^Guards\n(.*)[\s\S]*/m, "  $1")}\n`,
    );
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

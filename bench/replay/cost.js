// Replay beside full runs of the real Claude Code, on a scripted model: npm run bench:replay-cost [-- CORRECTION...].
// It counts the calls that reach the model, and compares the verdicts.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { darwin, inTempFolder, writeFiles } from "../folders.js";
import { CALLS_OF_TASKS, CORRECTIONS, leadUp } from "./corrections.js";
import { serveAgent } from "./scripted-agent.js";

const CLIENTS = resolve(import.meta.dirname, "../..", process.env.DARWIN_CLIENTS || "node_modules/.clients");
/** These do nothing, so that the agent's commands reach no registry or server. */
const STUBS = ["npm", "pnpm", "make", "migrate"];
const TASKS = process.env.BENCH_SHORT ? [0, 2, 4, 6, 9, 11] : CALLS_OF_TASKS.map((_, task) => task);
/** The rest are stored as chats that went well. */
const FAILED_CHATS = 8;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CORRECTIONS);
if (!names.every((name) => Object.hasOwn(CORRECTIONS, name))) {
  console.error(`The corrections are ${Object.keys(CORRECTIONS).join(", ")}.`);
  process.exit(2);
}

function chatOf(correction, task, last) {
  const calls = [{ name: "Skill", input: { skill: "coding" } }, ...leadUp(correction, task), ...(last ? [last] : [])];
  const messages = [
    ["user", `Do task ${task}.`],
    ...calls.flatMap((call, id) => [
      ["assistant", [{ type: "tool_use", id: `call${id}`, ...call }]],
      ["user", [{ type: "tool_result", tool_use_id: `call${id}`, content: "ok" }]],
    ]),
    ["assistant", "Done."],
  ];
  const rows = messages.map(([role, content], second) => ({
    type: role,
    sessionId: `chat${task}`,
    cwd: "/shop",
    gitBranch: "main",
    timestamp: new Date(Date.UTC(2026, 0, 1 + task, 9, 0, second)),
    message: { role, content },
  }));
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** Each way gets a project of its own: one with stored chats and no cases, and one with cases and no chats. */
function verdictBy(way, name) {
  const correction = CORRECTIONS[name];
  return inTempFolder(async (folder) => {
    const [root, home] = [join(folder, "shop"), join(folder, "home")];
    const evals = TASKS.map((task) => ({ id: task, prompt: `Do task ${task}.` }));
    writeFiles(root, {
      ".gitignore": ".config/\n",
      ".claude/settings.json": JSON.stringify({ permissions: { allow: ["Bash", "Write"] } }),
      "skills/coding/SKILL.md":
        "---\nname: coding\ndescription: Changes the shop's code.\n---\n\nRead the notes first.\n",
      "skills/coding/checklist.json": JSON.stringify({ assertions: [{ id: name, ...correction.check }] }),
      ...(way === "runs" && { "skills/coding/evals/evals.json": JSON.stringify({ evals }) }),
      ...Object.fromEntries(Array.from({ length: Math.max(...CALLS_OF_TASKS) }, (_, n) => [`notes/${n}.md`, `${n}\n`])),
    });
    for (const [index, task] of TASKS.entries()) {
      const last = index < FAILED_CHATS ? correction.wrong : correction.right;
      writeFiles(home, { [`chats/${task}.jsonl`]: chatOf(correction, task, last) });
    }
    for (const stub of STUBS) {
      writeFiles(home, { [`bin/${stub}`]: "#!/bin/sh\n" });
      chmodSync(join(home, "bin", stub), 0o755);
    }
    writeFiles(home, { ".gitconfig": "[user]\nname = Bench\nemail = bench@example.com\n" });
    const agent = await serveAgent(correction, `${way} ${name}`);
    const variables = {
      HOME: home,
      PATH: `${home}/bin:${CLIENTS}/node_modules/.bin:${dirname(process.execPath)}:/usr/bin:/bin`,
      DARWIN_MODEL: way === "runs" ? "command:claude -p" : "anthropic:scripted",
      DARWIN_EDITOR_MODEL: "none",
      ANTHROPIC_BASE_URL: agent.url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
    };
    const env = { PATH: variables.PATH, HOME: home };
    for (const args of ["init -b main", "add .", "commit -m First"])
      execFileSync("git", args.split(" "), { cwd: root, env, stdio: "ignore" });
    const ask = async (...args) => (await darwin(root, args, variables, {})).result;
    try {
      if (way === "replay") await ask("learn", "--yes", join(home, "chats"));
      await ask("correct", "--skill", "coding", "--error", "It went wrong.", "--fix", correction.check.fix);
      const [{ verdict, reason, trial }] = (await ask("sweep")).skills;
      console.error(`${name} by ${way}: ${reason}`);
      return { verdict, calls: agent.calls, isOpen: trial?.proofs[0]?.finding === "open" };
    } finally {
      agent.server.close();
    }
  });
}

console.log("| Correction | Replay | Calls | Full runs | Calls |\n|---|---|---|---|---|");
const total = { replay: 0, runs: 0, agreed: 0 };
for (const name of names) {
  const [replay, runs] = [await verdictBy("replay", name), await verdictBy("runs", name)];
  const verdict = replay.isOpen ? "can't decide" : replay.verdict;
  console.log(`| ${name} | ${verdict} | ${replay.calls} | ${runs.verdict} | ${runs.calls} |`);
  total.replay += replay.calls;
  total.runs += runs.calls;
  total.agreed += Number(verdict === runs.verdict);
}
const share = ((100 * total.replay) / total.runs).toFixed(1);
console.log(
  `\nReplay took ${total.replay} calls to ${total.runs} (${share}%), and agreed on ${total.agreed} of ${names.length}.`,
);

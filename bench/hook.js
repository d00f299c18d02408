// Times each kind of hook against `node -e ""`, in turns, so that both meet the same load.

import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { IS_SHORT, sized } from "./size.js";

const ROUNDS = sized(15, 1);
const ENTRIES = sized(500, 10);
const MOST = 2;
const DARWIN = fileURLToPath(new URL("../dist/packages/cli/main.js", import.meta.url));

const home = mkdtempSync(join(tmpdir(), "darwin-bench-"));
const root = join(home, "workspace");
const env = { PATH: process.env.PATH, HOME: home, DARWIN_MODEL: "none" };
const darwin = (...args) => execFileSync(process.execPath, [DARWIN, ...args, "--workspace", root], { env });
const entry = (n) =>
  `\n## 2026-01-01: Slip ${n}\n- Error: Part ${n} had no unit.\n- Fix/Rule: Give part ${n} in grams.\n`;
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

function shell(command, input) {
  const { status, stdout } = spawnSync("/bin/sh", ["-c", command], { env, input });
  if (status !== 0) throw new Error(`${command} exited with ${status}.`);
  return stdout.toString();
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function workerIsDone() {
  while (existsSync(join(root, ".darwin/hooks/worker.lock"))) await setTimeout(20);
}

try {
  mkdirSync(root);
  darwin("init", "--example");
  const log = join(root, "shared/ERRORS.md");
  appendFileSync(log, Array.from({ length: ENTRIES }, (_, n) => entry(n)).join(""));
  darwin("consolidate");
  darwin("connect", "claude-code");
  darwin("connect", "codex");
  darwin("connect", "openclaw", "--owner", "telegram:1");
  // The gateway's handler runs in this process, and hands its variables to the worker.
  process.env = env;
  const { default: handler } = await import(pathToFileURL(join(home, ".openclaw/hooks/darwin/handler.js")).href);

  const transcript = join(home, "chat.jsonl");
  const hookIn = (settings) => (event, fields) => {
    const { command } = JSON.parse(readFileSync(join(root, settings), "utf8")).hooks[event][0].hooks[0];
    const input = { hook_event_name: event, session_id: "s", transcript_path: transcript, ...fields };
    return () => shell(command, JSON.stringify(input));
  };
  const [claude, codex] = [".claude/settings.local.json", ".codex/hooks.json"].map(hookIn);
  const tool = (command) => ({ tool_name: "Bash", tool_input: { command } });
  const openClaw = (type, action, context) => () => handler({ type, action, sessionKey: "agent:main:main", context });
  const start = claude("SessionStart", { source: "resume" });
  if (!start().includes("in grams")) throw new Error("The hook gave no boot text.");
  const [reply, correction] = ["It has 40 stars. ".repeat(200), "No, always use UTC, not local time."];
  let added = ENTRIES;
  const edit = () => appendFileSync(log, entry(added++));
  const ask = claude("UserPromptSubmit", { prompt: "Brief me on the lanternfish project." });
  const row = (role, content) =>
    `${JSON.stringify({ type: role, sessionId: "s", timestamp: new Date(), message: { role, content } })}\n`;
  const chat = () => appendFileSync(transcript, row("user", "/scout-research Brief me.") + row("assistant", reply));
  const approve = claude("PreToolUse", tool("cd app && npx darwin approve p-1"));
  if (!approve().includes('"ask"')) throw new Error("The hook let an agent approve.");
  const bootstrap = openClaw("agent", "bootstrap", { bootstrapFiles: [] });
  const kinds = [
    { name: "SessionStart", run: start },
    { name: "SubagentStart", run: claude("SubagentStart", { agent_type: "Explore" }) },
    { name: "UserPromptSubmit", run: ask },
    { name: "PreToolUse", run: claude("PreToolUse", tool("git status --short && npm test")) },
    { name: "PreToolUse, a command that names darwin", run: approve },
    { name: "Stop", before: chat, run: claude("Stop", { last_assistant_message: reply }) },
    { name: "Codex SessionStart", run: codex("SessionStart", { source: "resume" }) },
    { name: "SessionEnd", run: claude("SessionEnd") },
    { name: "OpenClaw agent:bootstrap", run: bootstrap },
    {
      name: "OpenClaw message:received",
      run: openClaw("message", "received", { content: correction, channelId: "telegram", metadata: { senderId: "1" } }),
    },
    { name: "OpenClaw message:sent", run: openClaw("message", "sent", { content: reply, success: true }) },
    { name: "SessionStart, after a log was edited", before: edit, run: start },
    { name: "The first prompt, once the worker is done", run: ask },
    { name: "The first prompt, at once", before: () => [edit(), start()], run: ask, waits: true },
    { name: "OpenClaw agent:bootstrap, after a log was edited", before: edit, run: bootstrap, waits: true },
  ].map((kind) => ({ ...kind, times: [], nodeTimes: [] }));

  for (let round = 0; round < ROUNDS; round++) {
    for (const { before, run, times, nodeTimes } of kinds) {
      await workerIsDone();
      nodeTimes.push(await timed(() => shell(`'${process.execPath}' -e ""`)));
      before?.();
      times.push(await timed(run));
    }
  }

  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`);
  console.log(
    `Medians of ${ROUNDS}, on a log of ${ENTRIES} entries\n\n| Hook | ms | Node, ms | Ratio |\n|---|---|---|---|`,
  );
  for (const { name, times, nodeTimes, waits } of kinds) {
    const [own, node] = [median(times), median(nodeTimes)];
    console.log(`| ${name} | ${own.toFixed(0)} | ${node.toFixed(0)} | ${(own / node).toFixed(2)} |`);
    if (!IS_SHORT && !waits && own > MOST * node) process.exitCode = 1;
  }
} finally {
  await workerIsDone();
  rmSync(home, { recursive: true, force: true });
}

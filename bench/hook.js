// Times each kind of hook against `node -e ""`, in turns, so that both meet the same load.
// With an argument, it times only the kinds whose names hold that.

import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { IS_SHORT, sized } from "./size.js";

const ROUNDS = sized(15, 1);
const ENTRIES = sized(500, 10);
const GUARDS = 200;
/** The targets, as multiples of Node's start. */
const [MOST, MOST_UNCONCERNED] = [2, 1.3];
const DARWIN = fileURLToPath(new URL("../dist/packages/cli/main.js", import.meta.url));

const home = mkdtempSync(join(tmpdir(), "darwin-bench-"));
const root = join(home, "workspace");
const env = { PATH: process.env.PATH, HOME: home, DARWIN_MODEL: "none" };
const darwin = (...args) => execFileSync(process.execPath, [DARWIN, ...args, "--workspace", root], { env });
const entry = (n) =>
  `\n## 2026-01-01: Slip ${n}\n- Error: Part ${n} had no unit.\n- Fix/Rule: Give part ${n} in grams${n % 2 ? `, in \`parts/part${n}.json\`` : ""}.\n`;
/** Guards of each kind, the first four as people write them and the rest numbered. */
const guard = (n) => ({
  id: `guard_${n}`,
  check: `Keep to rule ${n}.`,
  enforce: "block",
  ...([
    { type: "not-runs", value: ["npm", "npx"] },
    { type: "not-runs", value: ["git push --force", "git push -f"] },
    { type: "not-edits", value: "src/generated/**" },
    { type: "runs", value: "make lint", before: "git tag" },
  ][n] ??
    [
      { type: "not-runs", value: `tool${n}` },
      { type: "not-runs", value: `git push remote${n}`, branch: "main" },
      { type: "not-runs", value: `deploy${n}`, matching: "--prod(uction)?\\b" },
      { type: "not-edits", value: `vendor${n}/**/*.{js,ts}` },
      { type: "not-writes", value: `legacyCall${n}\\(`, files: "src/**" },
      { type: "not-calls", value: `mcp__server${n}__*` },
    ][n % 6]),
});
const UNCONCERNED = "git status --short && pnpm test 2>&1";
const TESTED = { id: "tested", type: "runs-after-edits", value: "make test", enforce: "block" };
const NO_APOLOGY = { id: "no_apology", type: "not-icontains", value: "sorry", enforce: "block" };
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
  const guards = Array.from({ length: GUARDS }, (_, n) => guard(n));
  const saveGuards = (assertions) =>
    writeFileSync(join(root, ".agents/checklist.json"), JSON.stringify({ assertions }));
  mkdirSync(join(root, ".agents"), { recursive: true });
  saveGuards(guards);
  darwin("connect", "claude-code");
  for (const agent of ["codex", "gemini", "cursor"]) darwin("connect", agent);
  darwin("connect", "openclaw", "--owner", "telegram:1");
  // The gateway's handler runs in this process, and hands its variables to the worker.
  process.env = env;
  const { default: handler } = await import(pathToFileURL(join(home, ".openclaw/hooks/darwin/handler.js")).href);

  const transcript = join(home, "chat.jsonl");
  const hookIn = (settings) => (event, fields) => {
    const { command } = JSON.parse(readFileSync(join(root, settings), "utf8")).hooks[event].flatMap(
      (each) => each.hooks ?? each,
    )[0];
    const input = { hook_event_name: event, session_id: "s", transcript_path: transcript, ...fields };
    return () => shell(command, JSON.stringify(input));
  };
  const [claude, codex, gemini, cursor] = [
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".cursor/hooks.json",
  ].map(hookIn);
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
  const approve = claude("PreToolUse", tool("cd app && pnpm exec darwin approve p-1"));
  if (!approve().includes('"ask"')) throw new Error("The hook let an agent approve.");
  const editing = (path) => ({ tool_name: "Write", tool_input: { file_path: join(root, path), content: reply } });
  /** A call, which must get this decision. */
  const call = (name, input, decision, most) => {
    const hook = claude("PreToolUse", input);
    const run = () => {
      const given = JSON.parse(hook() || "{}").hookSpecificOutput?.permissionDecision;
      if (given !== decision) throw new Error(`The hook answered ${given} to ${name}.`);
    };
    return { name: `PreToolUse, ${name}`, run, most };
  };
  const reading = { tool_name: "Read", tool_input: { file_path: join(root, "src/app.ts") } };
  const stop = claude("Stop", { last_assistant_message: reply });
  const useGuards = (assertions) => [saveGuards(assertions), claude("PreToolUse", reading)()];
  const bootstrap = openClaw("agent", "bootstrap", { bootstrapFiles: [] });
  const all = [
    { name: "SessionStart", run: start },
    { name: "SubagentStart", run: claude("SubagentStart", { agent_type: "Explore" }) },
    { name: "UserPromptSubmit", run: ask },
    call("a command that no guard concerns", tool(UNCONCERNED), undefined, MOST_UNCONCERNED),
    call("a read", reading, undefined, MOST_UNCONCERNED),
    call("an edit that no guard concerns", editing("docs/guide.md"), undefined, MOST_UNCONCERNED),
    call("a command that is parsed and passes", tool("git commit -m 'Drop npm' && git push origin")),
    call("a command that writes a file and passes", tool("echo 'export {};' > src/app.ts")),
    call("an edit that is matched and passes", editing("src/app.ts")),
    call("a command that is stopped", tool("cd app && sudo npm install"), "deny"),
    call("an edit that is stopped", editing("src/generated/api.ts"), "deny"),
    {
      name: "PreToolUse, a read that gets a reminder",
      run: () => {
        const input = {
          tool_name: "Read",
          tool_input: { file_path: join(root, "parts/part1.json") },
          session_id: `${Date.now()}`,
        };
        if (!claude("PreToolUse", input)().includes("part 1 in grams")) throw new Error("The hook gave no reminder.");
      },
    },
    ...[
      ["Codex PreToolUse", codex("PreToolUse", tool(UNCONCERNED))],
      ["Gemini BeforeTool", gemini("BeforeTool", { ...tool(UNCONCERNED), tool_name: "run_shell_command" })],
      ["Cursor preToolUse", cursor("preToolUse", { ...tool(UNCONCERNED), tool_name: "Shell", conversation_id: "c" })],
    ].map(([name, run]) => ({ name: `${name}, a command that no guard concerns`, run, most: MOST_UNCONCERNED })),
    { name: "PreToolUse, a command that names darwin", run: approve },
    { name: "Stop", before: chat, run: stop },
    { ...call("just after the checklist was saved", reading), before: () => saveGuards(guards), waits: true },
    {
      ...call("a command whose guard reads the chat", tool("git tag v1"), "deny"),
      before: () =>
        appendFileSync(
          transcript,
          row("assistant", [{ type: "tool_use", name: "Bash", input: { command: "git tag v1" } }]),
        ),
    },
    ...[
      ["actions", TESTED],
      ["reply", NO_APOLOGY],
    ].map(([subject, added]) => ({
      name: `Stop, with a guard on the turn's ${subject}`,
      before: () => [chat(), useGuards([...guards, added])],
      run: stop,
      after: () => useGuards(guards),
    })),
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
  ];
  const kinds = all
    .filter(({ name }) => name.includes(process.argv[2] ?? ""))
    .map((kind) => ({ ...kind, times: [], nodeTimes: [] }));

  for (let round = 0; round < ROUNDS; round++) {
    for (const { before, run, after, times, nodeTimes } of kinds) {
      await workerIsDone();
      nodeTimes.push(await timed(() => shell(`'${process.execPath}' -e ""`)));
      before?.();
      times.push(await timed(run));
      after?.();
    }
  }

  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`);
  console.log(
    `Medians of ${ROUNDS}, with ${GUARDS} guards and a log of ${ENTRIES} entries\n\n| Hook | ms | Node, ms | Ratio |\n|---|---|---|---|`,
  );
  for (const { name, times, nodeTimes, waits, most = MOST } of kinds) {
    const [own, node] = [median(times), median(nodeTimes)];
    console.log(`| ${name} | ${own.toFixed(0)} | ${node.toFixed(0)} | ${(own / node).toFixed(2)} |`);
    if (!IS_SHORT && !waits && own > most * node) process.exitCode = 1;
  }
} finally {
  await workerIsDone();
  rmSync(home, { recursive: true, force: true });
}

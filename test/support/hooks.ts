import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, vi } from "vitest";

export const SETTINGS = ".claude/settings.local.json";
const LOCK = ".darwin/hooks/worker.lock";

/** Waits for the detached worker to end. */
export function idle(ws) {
  return vi.waitFor(() => expect(ws.has(LOCK)).toBe(false), { timeout: 60_000, interval: 20 });
}

/** Also waits until the chats that have ended have been read, and what came of that is news. */
export async function learned(ws) {
  const left = () => filesIn(ws, "").filter((name) => name.endsWith(".lock") || name === "wanted");
  await vi.waitFor(() => expect([filesIn(ws, "ended"), left()]).toEqual([[], []]), { timeout: 90_000, interval: 20 });
}

export async function proposed(ws) {
  return (await ws.json("status")).waiting.filter(({ kind }) => kind === "proposal").map(({ id }) => id);
}

/** Whether any file in the folder, the store among them, holds the text. */
export function holds(ws, text) {
  // To close the database's file in this process would drop SQLite's locks on it.
  const { status } = spawnSync("grep", ["-rqF", "--", text, ws.root]);
  expect([0, 1]).toContain(status);
  return status === 0;
}

export function filesIn(ws, folder) {
  const path = ws.path(`.darwin/hooks/${folder}`);
  return existsSync(path) ? readdirSync(path) : [];
}

/**
 * Runs the steps as if the worker were busy, and then has `darwin connect` do its work in this process. That is quick,
 * and shows that nothing depends on the worker seeing each event at once.
 */
export async function batch(ws, connect, steps) {
  await idle(ws);
  ws.write(LOCK, String(process.pid));
  try {
    await steps();
  } finally {
    rmSync(ws.path(LOCK));
  }
  const result = await ws.darwin("connect", ...connect);
  // A worker that was just ending may have taken the work instead.
  await idle(ws);
  return result;
}

/** Connects Claude Code, and runs the commands in its settings and writes its transcripts as it would. */
export async function claudeCode(ws, ...flags) {
  ws.env.HOME = ws.env.XDG_CONFIG_HOME;
  expect(await ws.darwin("connect", "claude-code", ...flags)).toMatchObject({ status: 0 });
  const { hooks } = JSON.parse(ws.read(SETTINGS));
  onTestFinished(() => idle(ws));
  const transcript = (session = "one") => join(ws.env.HOME, `${session}.jsonl`);
  let rows = 0;

  function write(type, content, session = "one", fields = {}) {
    const timestamp = new Date(Date.parse(ws.env.DARWIN_NOW) + ++rows).toISOString();
    const row = { type, uuid: `row-${rows}`, sessionId: session, cwd: ws.root, timestamp, ...fields };
    appendFileSync(transcript(session), `${JSON.stringify({ ...row, message: { role: type, content } })}\n`);
  }

  function call(name, input, session = "one") {
    const id = `call-${rows}`;
    write("assistant", [{ type: "tool_use", id, name, input }], session);
    write("user", [{ type: "tool_result", tool_use_id: id, content: "ok" }], session);
  }

  /** With `input` undefined, the stream is left open. */
  async function run(event, input, env = {}) {
    const child = spawn("/bin/sh", ["-c", hooks[event].at(-1).hooks[0].command], { env: { ...ws.env, ...env } });
    child.stdin.on("error", () => {});
    if (input !== undefined) child.stdin.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    child.stdin.destroy();
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout;
  }

  async function fire(event, fields = {}, session = "one") {
    const input = { hook_event_name: event, session_id: session, transcript_path: transcript(session), ...fields };
    const output = await run(event, JSON.stringify(input));
    expect(output.length).toBeLessThan(10_000);
    const { systemMessage, hookSpecificOutput, decision, reason } = JSON.parse(output || "{}");
    expect(hookSpecificOutput?.hookEventName ?? event).toBe(event);
    return {
      news: systemMessage,
      context: hookSpecificOutput?.additionalContext,
      permission: hookSpecificOutput?.permissionDecision,
      reason: hookSpecificOutput?.permissionDecisionReason,
      blocked: decision === "block" ? reason : undefined,
    };
  }

  const claude = {
    run,
    fire,
    write,
    transcript,
    async say(prompt, session = "one") {
      const answer = await fire("UserPromptSubmit", { prompt }, session);
      const [, name, args] = /^(\/\S+) ?(.*)/.exec(prompt) ?? [];
      const command = `<command-name>${name}</command-name>\n<command-args>${args}</command-args>`;
      if (!answer.blocked) write("user", name ? command : prompt, session);
      return answer;
    },
    reply(message = "Done.", session = "one") {
      write("assistant", [{ type: "text", text: message }], session);
      return fire("Stop", { last_assistant_message: message }, session);
    },
    /** Asks the hook first, as the client does. With `fails`, a call that is let through ends in an error. */
    async attempt(name, input, { session = "one", cwd = ws.root, fails = false } = {}) {
      const id = `call-${rows}`;
      write("assistant", [{ type: "tool_use", id, name, input }], session);
      const answer = await fire("PreToolUse", { tool_name: name, tool_input: input, cwd }, session);
      const refusal = answer.permission && `PreToolUse:${name} hook error: ${answer.reason}`;
      const result = { content: refusal ?? (fails ? "Exit code 1" : "ok"), is_error: !!refusal || fails };
      write("user", [{ type: "tool_result", tool_use_id: id, ...result }], session);
      return answer;
    },
    use: (skill, session) => call("Skill", { skill }, session),
    shell: (command, session) => call("Bash", { command }, session),
    /** Types a decision, and gives all that the user is told. On a busy machine some of it comes with the next hook. */
    async decide(prompt, session) {
      const { blocked } = await claude.say(prompt, session);
      await idle(ws);
      return `${blocked.toString()}\n${(await fire("Stop", { transcript_path: "" }, session)).news ?? ""}`;
    },
    /** Ends the chat, and waits for all that follows from that. */
    async end(session) {
      await fire("SessionEnd", {}, session);
      await learned(ws);
    },
    async turn(prompt, message, session) {
      await claude.say(prompt, session);
      await claude.reply(message, session);
    },
    /** All that the model of a new session has read when it starts on its first prompt. */
    async briefed(session) {
      const start = await fire("SessionStart", { source: "startup" }, session);
      await idle(ws);
      return start.context + ((await claude.say("hi", session)).context ?? "");
    },
    batch: (steps = () => {}) => batch(ws, ["claude-code", ...flags], steps),
  };
  return claude;
}

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { chats, traceOfChat } from "#core/records";
import { embeddedTeam } from "./embedded-team.js";
import { learned } from "./hooks.js";

/** Connects an agent, and gives a function that runs the command in its settings on an event, and parses the answer. */
export async function hookOf(ws, agent, settings, ...flags) {
  ws.env.HOME = ws.env.XDG_CONFIG_HOME;
  expect(await ws.darwin("connect", agent, ...flags)).toMatchObject({ status: 0 });
  const { hooks } = JSON.parse(ws.read(settings));
  onTestFinished(() => learned(ws));
  return async (event, fields) => {
    const [entry] = hooks[event];
    const running = promisify(execFile)("/bin/sh", ["-c", entry.command ?? entry.hooks[0].command], { env: ws.env });
    running.child.stdin.end(JSON.stringify({ hook_event_name: event, ...fields }));
    const { stdout, stderr } = await running;
    expect(stderr).toBe("");
    return stdout === "" ? undefined : JSON.parse(stdout);
  };
}

/** The trace of each stored chat, or undefined where it was not kept. */
export async function storedTraces(ws) {
  const { records, blobs } = await embeddedTeam(ws);
  return Promise.all((await chats.list(records)).map(({ value }) => traceOfChat(blobs, value)));
}

export const outline = ({ steps }) => steps.map(({ type, text, outcome }) => `${outcome ?? type}: ${text}`);

export const guardsFile = (...assertions) => ({
  ".agents/checklist.json": JSON.stringify({ assertions: assertions.map((each) => ({ enforce: "block", ...each })) }),
});

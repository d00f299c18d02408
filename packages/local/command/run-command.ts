import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify, stripVTControlCharacters } from "node:util";
import type { Environment } from "#models/catalogue";
import type { Scratch } from "./scratch.js";

export const MAX_REPLY_BYTES = 1_000_000;
/** Agents stream their progress to standard error, so only its end is kept. */
const KEPT_ERROR_BYTES = 16_000;
/** How long a process that got away may hold the pipes open. */
const DRAIN_MS = 1000;
/** Between TERM and KILL. */
const GRACE_MS = 2000;
const POLL_MS = 25;
/** The command starts only once the cleaner knows of it, or it would outlive a Darwin that is killed in between. */
const WHEN_TOLD = 'read -r _ && exec /bin/sh -c "$1"';

export interface Call {
  line: string;
  input: string;
  cwd: string;
  env: Environment;
  seconds: number;
  /** The most that it may print. */
  maxBytes?: number | undefined;
  signal: AbortSignal;
}

/** An exit status, the signal that ended the command, or why Darwin stopped it. */
export type Ending = number | NodeJS.Signals | "timed-out" | "too-long" | "aborted";

export interface Outcome {
  ending: Ending;
  stdout: string;
  stderr: string;
}

/** Runs a command line to its end or its limit, and leaves none of its processes behind. */
export async function runCommand(call: Call, scratch: Scratch): Promise<Outcome> {
  const { line, input, cwd, env, seconds, maxBytes = MAX_REPLY_BYTES, signal } = call;
  // Detached, it leads a process group, and has no terminal to ask questions on.
  const child = spawn("/bin/sh", ["-c", WHEN_TOLD, "/bin/sh", line], { cwd, env, detached: true });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];
  scratch.occupy(pid);

  const closed = new Promise((resolve) => child.on("close", resolve));
  const reply: Buffer[] = [];
  let [replyBytes, errors] = [0, Buffer.alloc(0)];
  let end: (ending: Ending) => void = () => {};
  const ended = new Promise<Ending>((resolve) => {
    end = resolve;
  });
  const abort = (): void => end("aborted");
  const timer = setTimeout(() => end("timed-out"), seconds * 1000);
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  // Not "close", which a child left in the background would put off for as long as it holds a pipe.
  child.on("exit", (status, killedBy) => end(killedBy ?? status ?? 1));
  child.stdout.on("data", (chunk: Buffer) => {
    replyBytes += chunk.length;
    if (replyBytes > maxBytes) end("too-long");
    else reply.push(chunk);
  });
  child.stderr.on("data", (chunk: Buffer) => {
    errors = Buffer.concat([errors, chunk]).subarray(-KEPT_ERROR_BYTES);
  });
  // A command is free not to read its input.
  child.stdin.on("error", () => {}).end(`\n${input}`);

  const ending = await ended;
  clearTimeout(timer);
  signal.removeEventListener("abort", abort);
  await stopProcesses(pid);
  scratch.occupy(null);
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
  return {
    ending: ending === 0 && replyBytes > maxBytes ? "too-long" : ending,
    stdout: stripVTControlCharacters(Buffer.concat(reply).toString()),
    stderr: stripVTControlCharacters(errors.toString()),
  };
}

/** Stops the process group that `leader` started, and those of its descendants. A daemon that left both is missed. */
async function stopProcesses(leader: number): Promise<void> {
  if (!send(leader, 0)) return;
  let groups = (await groupsUnder(leader)).filter((group) => send(group, "SIGTERM"));
  for (let waited = 0; groups.length > 0 && waited < GRACE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    groups = groups.filter((group) => send(group, 0));
  }
  for (const group of groups) send(group, "SIGKILL");
}

/** An agent may give each of its tools a group of its own. Without `ps`, only the first is known. */
async function groupsUnder(leader: number): Promise<number[]> {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], {
    timeout: GRACE_MS,
  }).catch(() => ({ stdout: "" }));
  const processes = [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) *$/gm)].map(([, id, parent, group]) => ({
    id: Number(id),
    parent: Number(parent),
    group: Number(group),
  }));
  const family = new Set(processes.filter(({ group }) => group === leader));
  for (const { id } of family) for (const each of processes) if (each.parent === id) family.add(each);
  // To `kill`, groups 0 and 1 stand for Darwin's own and for every process.
  return [...new Set([leader, ...[...family].map(({ group }) => group)])].filter((group) => group > 1);
}

/** False when the group has gone. */
function send(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

import { triggeredBy } from "#core/guards";
import { fromRoot } from "#core/traces/readers";
import type { AgentEvent, ToolUse } from "#local/agents/protocol";
import { newId } from "../../hook-files/hook-files.js";
import { SessionLog } from "../../hook-files/session-log.js";
import type { Hook } from "./hook.js";
import { loadPart } from "./load-part.js";
import { pendingCall } from "./pending-call.js";
import { type PreparedReminder, remindersFileOf } from "./prepared-reminders.js";

const HEAD = "# Rules about what this call touches\n\nYour safety rules outrank everything here.\n\n";
const MOST_RULES = 5;
const MOST_CHARACTERS = 2500;

type Chat = Pick<AgentEvent, "session" | "folder" | "subagent">;

/** The rules about this call's paths or commands that the agent has yet to be reminded of, as words for it. */
export function remindersFor(hook: Hook, chat: Chat, tool: ToolUse): string | undefined {
  try {
    const lines = claimed(hook, chat, fitting(dueFor(hook, chat, tool))).map(({ line }) => `${line}\n`);
    return lines.length > 0 ? HEAD + lines.join("") : undefined;
  } catch {
    // A damaged file must not cost the call its guards' answer. The worker writes it again at the next prompt.
    return undefined;
  }
}

/** The most specific first. */
function dueFor({ files, agent, connection }: Hook, chat: Chat, { name, action, reads }: ToolUse): PreparedReminder[] {
  // A file that is read is placed in the project as one that is edited is.
  const edits = [...(action.edits ?? []), ...(reads === undefined ? [] : [{ path: reads, added: "" }])];
  if (edits.length === 0 && action.command === undefined) return [];
  // The worker wrote it, and checking it with a schema would take longer than the whole hook may.
  const all = (files.read("reminders", remindersFileOf(agent)) ??
    files.read("reminders", remindersFileOf("")) ??
    []) as PreparedReminder[];
  if (all.length === 0) return [];
  const call = pendingCall({ name, action: { ...action, edits } }, connection.project, chat.folder);
  const named = call.edits ?? [];
  // Any part of a script may be a path, and so may the folder that it runs in.
  const script = { path: `${fromRoot(`${call.folder}/`, call.root)} ${call.command}`, added: "" };
  const isTriggered = triggeredBy({ ...call, edits: call.command === undefined ? named : [...named, script] });
  const triggered = all.filter(({ trigger }) => isTriggered(trigger));
  if (triggered.length === 0) return [];
  const given = firstClaims(new SessionLog(files, chat.session), chat);
  const open = triggered.filter(({ id }) => !given.has(id));
  if (open.length === 0) return [];
  const touches = loadPart("calls").touchesOf(
    call,
    named.map(({ path }) => path),
  );
  return open
    .flatMap((reminder) => {
      const tie = reminder.ties.find((each) =>
        "globs" in each ? each.globs.some(touches.path) : touches.command(each.command),
      );
      return tie ? { reminder, weight: tie.weight } : [];
    })
    .sort((a, b) => b.weight - a.weight)
    .map(({ reminder }) => reminder);
}

function fitting(due: readonly PreparedReminder[]): PreparedReminder[] {
  let used = 0;
  return due.slice(0, MOST_RULES).filter(({ line }) => {
    used += line.length;
    return used <= MOST_CHARACTERS;
  });
}

/** Calls that are made together run their hooks at once, so each notes its rules, and gives those that it noted first. */
function claimed({ files }: Hook, chat: Chat, due: readonly PreparedReminder[]): PreparedReminder[] {
  if (due.length === 0) return [];
  const [log, claim] = [new SessionLog(files, chat.session), newId()];
  log.add("reminded", [claim, due.map(({ id }) => id).join(), chat.subagent ?? ""].join(" "));
  const first = firstClaims(log, chat);
  return due.filter(({ id }) => first.get(id) === claim);
}

/** For each rule that this agent or subagent has been given since the chat was compacted, the claim that gave it. */
function firstClaims(log: SessionLog, { subagent = "" }: Chat): Map<string, string> {
  const claims = log.since("reminded", "compacted").flatMap((entry): [string, string][] => {
    const [claim = "", ids = "", ...reader] = entry.split(" ");
    return reader.join(" ") === subagent ? ids.split(",").map((id) => [id, claim]) : [];
  });
  return new Map(claims.reverse());
}

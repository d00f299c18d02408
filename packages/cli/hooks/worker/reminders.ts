import { rmSync } from "node:fs";
import { triggerOf } from "#core/guards";
import type { Reminder } from "#core/jobs/report";
import { globsOfTie } from "#core/memory";
import type { HookFiles } from "../../hook-files/hook-files.js";
import { type PreparedReminder, type PreparedTie, remindersFileOf } from "../quick/prepared-reminders.js";

const UNWORDED = { id: "", check: null, fix: null };

/** Leaves each agent's reminders for its hook. Those that its boot text has no room for come first. */
export function prepareReminders(
  files: HookFiles,
  byAgent: ReadonlyMap<string, readonly Reminder[]>,
  bootTexts: Readonly<Record<string, string>>,
): void {
  for (const [agent, reminders] of byAgent) {
    const booted = new Set(bootTexts[agent]?.split("\n"));
    const ordered = reminders.toSorted((a, b) => Number(booted.has(a.line)) - Number(booted.has(b.line)));
    files.write("reminders", ordered.map(prepared), remindersFileOf(agent));
  }
  const current = new Set([...byAgent.keys()].map(remindersFileOf));
  for (const id of files.list("reminders")) if (!current.has(id)) rmSync(files.path("reminders", id), { force: true });
}

function prepared({ id, line, paths, commands }: Reminder): PreparedReminder {
  const weightOf = (tie: string): number => tie.match(/[\p{L}\p{N}]+/gu)?.length ?? 0;
  const ties = [
    ...paths.map((path): PreparedTie => ({ weight: weightOf(path), globs: globsOfTie(path) })),
    ...commands.map((command): PreparedTie => ({ weight: weightOf(command), command })),
  ];
  // With `~` in front, a glob's trigger would pick every call.
  const globs = paths.map((path) => path.replace(/^~\//, ""));
  const trigger = {
    ...(paths.length > 0 && { path: triggerOf({ ...UNWORDED, type: "edits", value: globs }).path ?? [] }),
    ...(commands.length > 0 && triggerOf({ ...UNWORDED, type: "runs", value: commands })),
  };
  return { id, line, trigger, ties: ties.sort((a, b) => b.weight - a.weight) };
}

import { existsSync, realpathSync, statSync } from "node:fs";
import { sep } from "node:path";
import type { LoggedError } from "#core/formats";
import { UNDATED } from "#core/jobs/capture";
import { MAX_CORRECTION_LENGTH, MAX_REQUEST_LENGTH, requestKeyOf } from "#core/records";
import { scrub, shorten } from "#core/text";
import { enqueue } from "../../connection/queue.js";
import { type HookFiles, newId } from "../../hook-files/hook-files.js";
import { digest, joinedFolders, stampOf, usualErrorLogs } from "../../hook-files/log-marks.js";
import { type State, sharedErrorLogs } from "../../hook-files/state.js";
import { correctionsIn, wordsKey } from "./log-entries.js";

const NO_FIX = wordsKey(null);

/** Queues the corrections that agents typed into their own folders' logs, which are only ever read. */
export function takeJoinedLogs(files: HookFiles, state: State, now: string): void {
  const ownLogs = sharedErrorLogs(files, state).filter(isFile);
  for (const [path, agent] of logsToJoin(files, ownLogs)) {
    const [stamp, before] = [stampOf([path]), state.joinedLogs[path]];
    if (stamp === before?.stamp) continue;
    const entries = new Map(correctionsIn(path).map((entry) => [keyOf(entry), entry]));
    const known = new Set(before?.entries);
    const gone = [...known].filter((key) => !entries.has(key));
    const isBacklog = before === undefined;
    // The worker's memory goes with `.darwin`, and the shared log doesn't.
    const shared = new Set(isBacklog ? ownLogs.flatMap(correctionsIn).map(undatedKeyOf) : []);
    for (const [key, entry] of entries) {
      if (known.has(key) || shared.has(undatedKeyOf(entry)) || gone.some((old) => isEditOf(old, key))) continue;
      bring(files, agent, entry, whenMade(entry, isBacklog, now));
    }
    state.joinedLogs[path] = { stamp, entries: [...entries.keys()] };
  }
}

/** An entry that has only just appeared is from now, unless it says that it is older. */
function whenMade({ date }: LoggedError, isBacklog: boolean, now: string): string {
  if (isBacklog) return date ?? UNDATED;
  return date !== null && date < now.slice(0, date.length) ? date : now;
}

function bring(files: HookFiles, agent: string, entry: LoggedError, madeAt: string): void {
  const fix = entry.fix ? shorten(entry.fix, MAX_CORRECTION_LENGTH) : undefined;
  const correction = {
    agent,
    error: errorOf(entry),
    fix,
    request: entry.request ? scrub(shorten(entry.request, MAX_REQUEST_LENGTH)) : undefined,
    madeAt,
  };
  const skills = entry.skill ? [entry.skill] : [];
  enqueue(files, newId(), { kind: "correction", key: digest(`${agent} ${keyOf(entry)}`), correction, skills });
}

/** Each log once, with its agent. A link that leaves the agent's folder is not followed. */
function logsToJoin(files: HookFiles, ownLogs: readonly string[]): Map<string, string> {
  const logs = new Map<string, string>();
  for (const [agent, folder] of joinedFolders(files)) {
    for (const log of usualErrorLogs(folder).filter(isFile)) {
      const path = realpathSync(log);
      if (path.startsWith(realpathSync(folder) + sep) && !logs.has(path)) logs.set(path, agent.slice(0, 100));
    }
  }
  for (const log of ownLogs) logs.delete(realpathSync(log));
  return logs;
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function errorOf({ error, title, fix }: LoggedError): string {
  return shorten(error ?? title ?? fix ?? "", MAX_CORRECTION_LENGTH);
}

function keyOf(entry: LoggedError): string {
  const request = entry.marker ? entry.marker.for : requestKeyOf(entry.request);
  return [entry.date, wordsKey(errorOf(entry)), wordsKey(entry.fix), ...(request ? [request] : [])].join(" ");
}

function undatedKeyOf(entry: LoggedError): string {
  return keyOf({ ...entry, date: null });
}

/** One half was reworded. An entry that gains its fix is sent again, or its rule would be lost. */
function isEditOf(earlier: string, later: string): boolean {
  const [[oldDate, oldError, oldFix], [date, error, fix]] = [earlier.split(" "), later.split(" ")];
  return oldDate === date && oldFix !== NO_FIX && (oldError === error || oldFix === fix);
}

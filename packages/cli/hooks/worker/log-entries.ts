import { readFileSync, statSync } from "node:fs";
import { type LoggedError, readErrorsLog } from "#core/formats";
import { decode, gist, redact } from "#core/text";
import { MAX_LOG_BYTES } from "#core/workspace";
import { digest, tailBefore } from "../../hook-files/log-marks.js";
import type { LogMarks } from "../../hook-files/state.js";

/** Clocks and time zones differ, so an entry is from before a moment only when it is more than this much older. */
const DAY_MS = 86_400_000;

/** The corrections in a log: no tool failure, and no failed score. */
export function correctionsIn(path: string): LoggedError[] {
  const ids = new Set<string | undefined>([undefined]);
  return readErrorsLog(redact(decode(bytesOf(path)).text)).entries.flatMap((entry) => {
    // An agent that copies the entry above copies its marker too, which doesn't count.
    const isDarwins = !ids.has(entry.marker?.id);
    ids.add(entry.marker?.id);
    const isCorrection = isDarwins ? entry.marker?.source === "person" : !entry.incident;
    return isCorrection ? [entry] : [];
  });
}

/** The corrections that a log gained between two marks, the first of which was made at `since`. */
export function correctionsAdded(path: string, from: LogMarks, to: LogMarks, since: string): LoggedError[] {
  const [start, end] = [from[path], to[path]];
  if (!start || !end || end.size <= start.size) return [];
  const entries = correctionsIn(path);
  // Some agents put their newest entry first, and then only its date tells it.
  if (tailBefore(path, start.size) !== start.tail) return entries.filter(({ date }) => !isBefore(date, since));
  const bytes = bytesOf(path);
  const [first = 0, last = 0] = [start, end].map(({ size }) => countLines(bytes.subarray(0, size)));
  return entries.filter(({ line }) => line > first && line <= last);
}

function isBefore(day: string | null, time: string): boolean {
  return day !== null && Date.parse(day) + DAY_MS < Date.parse(time) - DAY_MS;
}

/** The same for the same words, however they were written into a log. */
export function wordsKey(text: string | null | undefined): string {
  return digest(gist(text ?? ""));
}

function countLines(bytes: Uint8Array): number {
  const text = decode(bytes).text.trimEnd();
  return text === "" ? 0 : text.split(/\r\n?|\n/).length;
}

function bytesOf(path: string): Buffer {
  try {
    return statSync(path).size > MAX_LOG_BYTES ? Buffer.alloc(0) : readFileSync(path);
  } catch {
    return Buffer.alloc(0);
  }
}

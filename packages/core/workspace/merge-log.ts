import { diff3Merge } from "node-diff3";
import { lineEnding, splitLines } from "../text/lines.js";
import { redact } from "../text/redact.js";
import { oneLine } from "../text/wording.js";
import { readErrorsLog } from "./formats/errors-log.js";
import { isUntouched } from "./formats/harvest-report.js";
import { MARKER, readMarker } from "./formats/marker.js";
import type { FileKind } from "./layout.js";

/** Keeps what both sides added. Null only where both reworded one rule or one entry. */
export function mergeLog(base: string, persons: string, darwins: string, kind: FileKind | undefined): string | null {
  // A version that was stored when less was redacted would seem to have other entries.
  return mergeRedacted(redact(base), redact(persons), redact(darwins), kind);
}

function mergeRedacted(base: string, persons: string, darwins: string, kind: FileKind | undefined): string | null {
  // With no common version there is no telling what is newer, so the stored log stands and gains what it lacks.
  if (base === "" && (kind === "errors" || kind === "learnings")) return withMissing(darwins, persons, kind);
  if (kind === "report" && isUntouched(persons)) return darwins;
  // The usual case, both adding to a log, needs no diff, which is slow on long files.
  if (persons.startsWith(base) && darwins.startsWith(base))
    return base + mergeAdditions(persons.slice(base.length), darwins.slice(base.length), kind);
  let text = "";
  for (const { ok, conflict } of diff3Merge(splitLines(persons), splitLines(base), splitLines(darwins))) {
    const part = conflict ? mergeNeighbours(conflict.o, conflict.a, conflict.b, kind) : (ok?.join("") ?? "");
    if (part === null) return null;
    text += part;
  }
  return text;
}

export function keepsEveryEntry(before: string, after: string): boolean {
  const kept = new Set(entriesOf(redact(after), "errors").map(oneLine));
  return entriesOf(redact(before), "errors").every((entry) => kept.has(oneLine(entry)));
}

function mergeAdditions(persons: string, darwins: string, kind: FileKind | undefined): string {
  if (kind === "errors") return withMissing(persons, darwins, kind);
  // Both start alike when there is no base, or when a push is made again after its answer was lost.
  const otherLines = splitLines(darwins);
  const shared = splitLines(persons).findIndex((line, index) => line !== otherLines[index]);
  const start = shared < 0 ? persons : otherLines.slice(0, shared).join("");
  return start + joinBoth(persons.slice(start.length), darwins.slice(start.length));
}

/** For lines that both sides changed in one place: what either took out is out, and what either put in is in. */
function mergeNeighbours(
  base: string[],
  persons: string[],
  darwins: string[],
  kind: FileKind | undefined,
): string | null {
  const [takenByPerson, takenByDarwin] = [without(base, persons), without(base, darwins)];
  const added = without(darwins, base, true);
  if (
    kind === "errors" &&
    without(takenByPerson, takenByDarwin).length < takenByPerson.length &&
    without(persons, base).length * without(added, persons).length > 0
  )
    return null;
  const versions = [base, persons, darwins].map(
    // Backwards, so that the first line with an id stands.
    (lines) => new Map(lines.toReversed().map((line) => [readMarker(line)?.id, line.replace(MARKER, "").trim()])),
  );
  const kept: string[] = [];
  for (const line of added) {
    const id = kind === "learnings" ? readMarker(line)?.id : undefined;
    const [was, own, other] = id === undefined ? [] : versions.map((rules) => rules.get(id));
    if (own && other && new Set([was, own, other]).size === 3) return null;
    // Where a person has reworded or deleted a rule, that stands, and its marker is brought up to date afterwards.
    if (own === was) kept.push(line);
  }
  // Nor is a rule there twice when both sides changed only its marker.
  const renewed = new Set(kept.flatMap((line) => readMarker(line)?.id ?? []));
  const own = without(persons, takenByDarwin, true).filter(
    (line) => kind !== "learnings" || !renewed.has(readMarker(line)?.id ?? ""),
  );
  return joinBoth(own.join(""), kept.join(""));
}

/** Each of `taken` cancels one equal line. Blank lines never count, and are kept or dropped as asked. */
function without(lines: readonly string[], taken: readonly string[], keepBlank = false): string[] {
  const left = new Map<string, number>();
  for (const line of taken) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    if (line.trim() === "") return keepBlank;
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count <= 0;
  });
}

function joinBoth(persons: string, darwins: string): string {
  if (persons.includes(darwins)) return persons;
  return darwins.includes(persons) ? darwins : terminated(persons) + darwins;
}

/** `first`, and then each entry of `second` that it lacks. A marked line is there even if reworded. */
function withMissing(first: string, second: string, kind: FileKind | undefined): string {
  const keyOf = (entry: string): string => (kind !== "errors" && readMarker(entry)?.id) || oneLine(entry);
  const present = new Set(entriesOf(first, kind).map(keyOf));
  const missing = entriesOf(second, kind).filter((entry) => !present.has(keyOf(entry)));
  return missing.length === 0 ? first : terminated(first) + missing.join("");
}

function terminated(text: string): string {
  return /[^\r\n]$/.test(text) ? text + lineEnding(text) : text;
}

/** Each keeps the blank lines above it, so that joining them gives the text back. */
function entriesOf(log: string, kind: FileKind | undefined): string[] {
  const starts = kind === "errors" ? new Set(readErrorsLog(log).entries.map(({ line }) => line - 1)) : undefined;
  const entries: string[] = [];
  let blank = "";
  for (const [index, line] of splitLines(log).entries()) {
    if (line.trim() === "") blank += line;
    else {
      entries.push(((starts?.has(index) ?? true) ? "" : (entries.pop() ?? "")) + blank + line);
      blank = "";
    }
  }
  return entries;
}

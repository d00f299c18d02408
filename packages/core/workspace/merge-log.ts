import { diff3Merge } from "node-diff3";
import { type FileKind, isUntouched, readErrorsLog } from "#core/formats";
import { MARKER, readMarker, readTags } from "#core/formats/log";
import { lineEnding, oneLine, redact, splitLines } from "#core/text";

/** How many lines two different entries may have in common, such as a heading and a fix. */
const LINES_ALIKE = 3;
/** A line of text that was appended as UTF-16. */
const WIDE = /\0[^\0]\0|^\0[\r\n]*$/;

/**
 * Keeps what both sides added. Null where both changed one rule or one entry, and wherever a line that either added
 * would be lost. With `overrule` there is always an answer, in which the person's wording of a rule stands.
 */
export function mergeLog(
  base: string,
  persons: string,
  darwins: string,
  kind: FileKind | undefined,
  overrule = false,
): string | null {
  // A version that was stored when less was redacted would seem to have other entries.
  const [was, own, other] = [redact(base), redact(persons), redact(darwins)];
  if (kind === "report" && isUntouched(own)) return other;
  const merged = mergeRedacted(was, own, other, kind);
  if (merged !== null && keepsWhatWasAdded(was, [own, other], merged)) return merged;
  return overrule
    ? mergeRegions(was, own, other, (o, a, b) => withMissing(a.join(""), without(b, o).join(""), kind))
    : null;
}

export function keepsWhatWasAdded(base: string, sides: readonly string[], merged: string): boolean {
  const known = new Set([...splitLines(base), ...splitLines(merged)].map(wordsOf));
  // A marker with no words stands for a rule that was taken out on purpose.
  const takenOut = new Set(splitLines(merged).flatMap((line) => (wordsOf(line) === "" && readMarker(line)?.id) || []));
  return sides
    .flatMap(splitLines)
    .every((line) => wordsOf(line) === "" || known.has(wordsOf(line)) || takenOut.has(readMarker(line)?.id ?? ""));
}

/** Darwin keeps the markers and tags on its own lines up to date. */
function wordsOf(line: string): string {
  return oneLine(MARKER.test(line) ? readTags(line.replace(MARKER, "")).rest : line);
}

function mergeRedacted(base: string, persons: string, darwins: string, kind: FileKind | undefined): string | null {
  // With no common version there is no telling what is newer, so the stored log stands and gains what it lacks.
  if (base === "" && (kind === "errors" || kind === "learnings")) return withMissing(darwins, persons, kind);
  // The usual case, both adding to a log, needs no diff, which is slow on long files.
  if (persons.startsWith(base) && darwins.startsWith(base))
    return base + mergeAdditions(persons.slice(base.length), darwins.slice(base.length), kind);
  return mergeRegions(base, persons, darwins, (...lines) => mergeNeighbours(...lines, kind));
}

function mergeRegions(
  base: string,
  persons: string,
  darwins: string,
  settle: (base: string[], persons: string[], darwins: string[]) => string | null,
): string | null {
  let text = "";
  for (const { ok, conflict } of diff3Merge(splitLines(persons), splitLines(base), splitLines(darwins))) {
    const part = conflict ? settle(conflict.o, conflict.a, conflict.b) : (ok?.join("") ?? "");
    if (part === null) return null;
    text += part;
  }
  return text;
}

/**
 * Whether a log has lost so much that it was not merely edited: it is emptied, or has new lines and few of the old, as
 * when an agent starts one that was lost. `mayBeNew` says that something may have removed the file meanwhile.
 */
export function howWiped(
  before: string,
  after: string,
  kind: FileKind | undefined,
  mayBeNew: boolean,
): "emptied" | "restarted" | null {
  if (after.startsWith(before)) return null;
  const [old, now] = [bodyOf(before, kind), bodyOf(after, kind)];
  const kept = [...old.lines].filter((line) => now.lines.has(line)).length;
  if (kept === old.lines.size) return null;
  // Deleting a log's only entry is an ordinary edit.
  if (kept === now.lines.size) return now.entries === 0 && old.entries > 1 ? "emptied" : null;
  return kept * 2 < old.lines.size || (mayBeNew && kept <= LINES_ALIKE) ? "restarted" : null;
}

function bodyOf(log: string, kind: FileKind | undefined): { entries: number; lines: Set<string> } {
  const starts = kind === "errors" ? [...entryStarts(log)] : undefined;
  const lines = splitLines(log)
    .slice(starts ? (starts[0] ?? Number.POSITIVE_INFINITY) : 0)
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith("# "));
  return {
    entries: starts?.length ?? lines.filter((line) => !line.startsWith("#")).length,
    lines: new Set(lines.map((line) => readMarker(line)?.id ?? oneLine(line))),
  };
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
  const old = new Set(base.map(wordsOf));
  const own = without(persons, takenByDarwin, true).filter(
    (line) => kind !== "learnings" || !renewed.has(readMarker(line)?.id ?? "") || !old.has(wordsOf(line)),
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
  const holds = (whole: string, part: string): boolean =>
    part === "" || `\n${terminated(whole)}`.includes(`\n${terminated(part)}`);
  if (holds(persons, darwins)) return persons;
  return holds(darwins, persons) ? darwins : terminated(persons) + darwins;
}

/** `first`, and then each entry of `second` that it lacks. A marked line is there even if reworded. */
function withMissing(first: string, second: string, kind: FileKind | undefined): string {
  const present = new Set(keyed(first, kind).map(({ key }) => key));
  const missing = keyed(second, kind).flatMap(({ key, entry }) => (present.has(key) ? [] : entry));
  return missing.length === 0 ? first : terminated(first) + missing.join("");
}

/** Outside an error log an entry is one line, and the same line under another heading is another entry. */
function keyed(log: string, kind: FileKind | undefined): { key: string; entry: string }[] {
  const headings: string[] = [];
  return entriesOf(log, kind).map((entry) => {
    if (kind === "errors") return { key: oneLine(entry), entry };
    const level = /^\s*(#{2,6}) /.exec(entry)?.[1]?.length;
    if (level) headings.splice(level - 2, headings.length, oneLine(entry));
    return { key: readMarker(entry)?.id ?? [...headings, oneLine(entry)].join("\n"), entry };
  });
}

/** The lines, counted from 0, on which an error log's entries start, also those that can't be read. */
function entryStarts(log: string): Set<number> {
  const lines = splitLines(log);
  const readable = lines.map((line) => (WIDE.test(line) ? " \n" : line.replace(/[\0\ufffd]/g, "?")));
  const wide = lines.flatMap((line, index) => (WIDE.test(line) && !WIDE.test(lines[index - 1] ?? "") ? index : []));
  const starts = readErrorsLog(readable.join("")).entries.map(({ line }) => line - 1);
  return new Set([...starts, ...wide].sort((a, b) => a - b));
}

function terminated(text: string): string {
  return /[^\r\n]$/.test(text) ? text + lineEnding(text) : text;
}

/** Each keeps the blank lines above it, so that joining them gives the text back. */
function entriesOf(log: string, kind: FileKind | undefined): string[] {
  const starts = kind === "errors" ? entryStarts(log) : undefined;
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

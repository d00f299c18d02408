import { diff3Merge } from "node-diff3";
import { type FileKind, isUntouched, readErrorsLog } from "#core/formats";
import { MARKER, readMarker, readTags } from "#core/formats/log";
import { lineEnding, oneLine, redact, splitLines } from "#core/text";

/** A line of text that was appended as UTF-16. */
const WIDE = /\0[^\0]\0|^\0[\r\n]*$/;

/**
 * Keeps what both sides added. Null where both changed one rule or one entry, and wherever a line that either added
 * would be lost. With `overrule` there is always an answer, in which the person's wording of a rule stands.
 */
export function mergeLog(
  base: string,
  ours: string,
  theirs: string,
  kind: FileKind | undefined,
  overrule = false,
): string | null {
  // A version that was stored when less was redacted would seem to have other entries.
  const [was, own, other] = [redact(base), redact(ours), redact(theirs)];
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

function mergeRedacted(base: string, ours: string, theirs: string, kind: FileKind | undefined): string | null {
  // With no common version there is no telling what is newer, so the stored log stands and gains what it lacks.
  if (base === "" && (kind === "errors" || kind === "learnings")) return withMissing(theirs, ours, kind);
  // The usual case, both adding to a log, needs no diff, which is slow on long files.
  if (ours.startsWith(base) && theirs.startsWith(base))
    return base + mergeAdditions(ours.slice(base.length), theirs.slice(base.length), kind);
  return mergeRegions(base, ours, theirs, (...lines) => mergeNeighbours(...lines, kind));
}

/** A line-by-line merge. `settle` is given each place that both sides changed, and null from it is a conflict. */
export function mergeRegions(
  base: string,
  ours: string,
  theirs: string,
  settle: (base: string[], ours: string[], theirs: string[]) => string | null,
): string | null {
  let text = "";
  for (const { ok, conflict } of diff3Merge(splitLines(ours), splitLines(base), splitLines(theirs))) {
    const part = conflict ? settle(conflict.o, conflict.a, conflict.b) : (ok?.join("") ?? "");
    if (part === null) return null;
    text += part;
  }
  return text;
}

export function keepsEveryEntry(before: string, after: string): boolean {
  const kept = new Set(entriesOf(redact(after), "errors").map(oneLine));
  return entriesOf(redact(before), "errors").every((entry) => kept.has(oneLine(entry)));
}

function mergeAdditions(ours: string, theirs: string, kind: FileKind | undefined): string {
  if (kind === "errors") return withMissing(ours, theirs, kind);
  // Both start alike when there is no base, or when a push is made again after its answer was lost.
  const otherLines = splitLines(theirs);
  const shared = splitLines(ours).findIndex((line, index) => line !== otherLines[index]);
  const start = shared < 0 ? ours : otherLines.slice(0, shared).join("");
  return start + joinBoth(ours.slice(start.length), theirs.slice(start.length));
}

/** For lines that both sides changed in one place: what either took out is out, and what either put in is in. */
function mergeNeighbours(base: string[], ours: string[], theirs: string[], kind: FileKind | undefined): string | null {
  const [takenByUs, takenByThem] = [without(base, ours), without(base, theirs)];
  const added = without(theirs, base, true);
  if (
    kind === "errors" &&
    without(takenByUs, takenByThem).length < takenByUs.length &&
    without(ours, base).length * without(added, ours).length > 0
  )
    return null;
  const versions = [base, ours, theirs].map(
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
  const own = without(ours, takenByThem, true).filter(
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

function joinBoth(ours: string, theirs: string): string {
  const holds = (whole: string, part: string): boolean =>
    part === "" || `\n${terminated(whole)}`.includes(`\n${terminated(part)}`);
  if (holds(ours, theirs)) return ours;
  return holds(theirs, ours) ? theirs : terminated(ours) + theirs;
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
export function entryStarts(log: string): Set<number> {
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

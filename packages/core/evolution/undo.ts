import { bareLines, type Splice, spliceLines } from "../text/lines.js";
import { similarity } from "../text/wording.js";
import { hunksBetween, traceLines } from "../workspace/hunks.js";

/** A line this much like one that an edit added is that line, reworded. */
const REWORDED = 0.5;

/** Takes the edit from `before` to `after` out of `current`, keeping later edits. Null when they overlap. */
export function undoEdit(before: string, after: string, current: string): string | null {
  if (current === after) return before;
  const [afterLines, currentLines] = [bareLines(after), bareLines(current)];
  const places = traceLines(afterLines, currentLines);
  const splices: Splice[] = [];
  for (const { newStart, added, removed } of hunksBetween(bareLines(before), afterLines)) {
    const found = added.map(
      (line, offset) => places[newStart + offset] ?? (isWording(line) ? onlyPlace(currentLines, line) : undefined),
    );
    if (added.some((line, offset) => isWording(line) && found[offset] === undefined)) return null;
    // A heading that the edit brought stays for as long as later lines stand under it.
    const next = (found.findLast((place) => place !== undefined) ?? -1) + 1;
    const headsLaterLines = isWording(currentLines[next] ?? "") && !places.includes(next);
    const taken = found.filter(
      (place, offset): place is number => place !== undefined && (!headsLaterLines || isWording(added[offset] ?? "")),
    );
    const lineAbove = newStart === 0 ? -1 : places[newStart - 1];
    const home = taken[0] ?? (lineAbove === undefined ? places[newStart + added.length] : lineAbove + 1);
    if (home === undefined) return null;
    splices.push(
      { start: home, end: home, lines: removed },
      ...taken.map((place) => ({ start: place, end: place + 1, lines: [] })),
    );
  }
  return spliceLines(current, splices);
}

/** Whether any of the edit from `before` to `after` is in `current`, even reworded. */
export function showsEdit(before: string, after: string, current: string): boolean {
  const [beforeLines, currentLines] = [bareLines(before), bareLines(current)];
  const hunks = hunksBetween(beforeLines, bareLines(after));
  const added = hunks.flatMap((hunk) => hunk.added).filter(isWording);
  if (added.length === 0)
    return hunks.some(({ removed }) => removed.some((line) => isWording(line) && !currentLines.includes(line)));
  const since = hunksBetween(beforeLines, currentLines).flatMap((hunk) => hunk.added);
  return added.some((line) => since.some((other) => other.includes(line) || similarity(line, other) >= REWORDED));
}

function isWording(line: string): boolean {
  return line.trim() !== "" && !/^#{1,6} /.test(line);
}

function onlyPlace(lines: readonly string[], line: string): number | undefined {
  const place = lines.indexOf(line);
  return place >= 0 && place === lines.lastIndexOf(line) ? place : undefined;
}

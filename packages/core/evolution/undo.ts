import { bareLines, type Splice, spliceLines } from "../text/lines.js";
import { isRewording } from "../text/wording.js";
import { hunksBetween, traceLines } from "../workspace/hunks.js";

/** Takes the edit from `before` to `after` out of `current`, keeping later edits. Null when they overlap. */
export function undoEdit(before: string, after: string, current: string): string | null {
  if (current === after) return before;
  const [afterLines, currentLines] = [bareLines(after), bareLines(current)];
  const places = traceLines(afterLines, currentLines);
  const splices: Splice[] = [];
  for (const { newStart, added, removed } of hunksBetween(bareLines(before), afterLines)) {
    const found = added.map(
      (line, offset) => places[newStart + offset] ?? (saysSomething(line) ? onlyPlace(currentLines, line) : undefined),
    );
    if (added.some((line, offset) => saysSomething(line) && found[offset] === undefined)) return null;
    // A heading that the edit brought stays for as long as later lines stand under it.
    const next = (found.findLast((place) => place !== undefined) ?? -1) + 1;
    const headsLaterLines = saysSomething(currentLines[next] ?? "") && !places.includes(next);
    const taken = found.filter(
      (place, offset): place is number =>
        place !== undefined && (!headsLaterLines || saysSomething(added[offset] ?? "")),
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
  if (current === after) return true;
  const [beforeLines, currentLines] = [bareLines(before), bareLines(current)];
  const hunks = hunksBetween(beforeLines, bareLines(after));
  const added = hunks.flatMap((hunk) => hunk.added).filter(saysSomething);
  if (added.length === 0)
    return hunks.some(({ removed }) => removed.some((line) => saysSomething(line) && !currentLines.includes(line)));
  const since = hunksBetween(beforeLines, currentLines).flatMap((hunk) => hunk.added);
  return added.some((line) => since.some((other) => isRewording(line, other)));
}

/** As opposed to a heading, a blank line or the end of a block. */
function saysSomething(line: string): boolean {
  return /[\p{L}\d]/u.test(line) && !/^#{1,6} |^<\/\w+>$/.test(line);
}

function onlyPlace(lines: readonly string[], line: string): number | undefined {
  const place = lines.indexOf(line);
  return place >= 0 && place === lines.lastIndexOf(line) ? place : undefined;
}

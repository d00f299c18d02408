import { bareLines, gist, isRewording, type Splice, spliceLines } from "#core/text";
import { hunksBetween, traceLines } from "#core/workspace";

/**
 * Takes the edit from `before` to `after` out of `current`, line by line. Later edits stay, and so do lines that have
 * been reworded and those that `stays` names. Null when the edit's lines are all gone or reworded, or have no place.
 */
export function undoEdit(
  before: string,
  after: string,
  current: string,
  stays: (line: string) => boolean = () => false,
): string | null {
  const [afterLines, currentLines] = [bareLines(after), bareLines(current)];
  const hunks = hunksBetween(bareLines(before), afterLines);
  if (current === after && !hunks.some(({ added }) => added.some(stays))) return before;
  const places = traceLines(afterLines, currentLines);
  const old = new Set(bareLines(before));
  const fresh = currentLines.map((line) => (old.has(line) ? "" : line));
  const splices: Splice[] = [];
  for (const { newStart, added, removed } of hunks) {
    const found = added.map(
      (line, offset) => places[newStart + offset] ?? (saysSomething(line) ? onlyPlace(fresh, line) : undefined),
    );
    const own = added.flatMap((line, offset) => (saysSomething(line) ? { line, place: found[offset] } : []));
    if (own.length > 0 && own.every(({ place }) => place === undefined)) continue;
    const left = own.flatMap(({ line, place }) => {
      if (place !== undefined) return stays(line) ? line : [];
      return fresh.some((other, index) => !found.includes(index) && isRewording(line, other)) ? line : [];
    });
    // A heading that the edit brought stays for as long as lines stand under it.
    const next = (found.findLast((place) => place !== undefined) ?? -1) + 1;
    const keepsHeading = left.length > 0 || (saysSomething(currentLines[next] ?? "") && !places.includes(next));
    const taken = found.filter((place, offset): place is number => {
      const line = added[offset] ?? "";
      return place !== undefined && (saysSomething(line) ? !left.includes(line) : !keepsHeading);
    });
    const lineAbove = newStart === 0 ? -1 : places[newStart - 1];
    const home =
      taken[0] ?? own[0]?.place ?? (lineAbove === undefined ? places[newStart + added.length] : lineAbove + 1);
    if (home === undefined) return null;
    splices.push(
      { start: home, end: home, lines: removed.filter((line) => !left.some((each) => isRewording(line, each))) },
      ...taken.map((place) => ({ start: place, end: place + 1, lines: [] })),
    );
  }
  return splices.length === 0 ? null : spliceLines(current, splices);
}

/** The lines of `current` that stand for those which the edit added, in its words or in others. */
export function linesLeft(before: string, after: string, current: string): string[] {
  const newIn = (text: string): string[] =>
    hunksBetween(bareLines(before), bareLines(text)).flatMap(({ added }) => added.filter(saysSomething));
  const added = newIn(after);
  return newIn(current).filter((line) => added.some((own) => isRewording(own, line)));
}

/** Whether any of the edit from `before` to `after` is in `current`, even reworded. */
export function showsEdit(before: string, after: string, current: string): boolean {
  if (current === after) return true;
  const [beforeLines, currentLines] = [bareLines(before), bareLines(current)];
  const hunks = hunksBetween(beforeLines, bareLines(after));
  if (hunks.some(({ added }) => added.some(saysSomething))) return linesLeft(before, after, current).length > 0;
  return hunks.some(({ removed }) => removed.some((line) => saysSomething(line) && !currentLines.includes(line)));
}

/** As opposed to a heading, a blank line or the end of a block. */
export function saysSomething(line: string): boolean {
  return /[\p{L}\d]/u.test(line) && !/^#{1,6} |^<\/\w+>$/.test(line);
}

/** A formatter may have changed its list mark or its spacing. */
function onlyPlace(lines: readonly string[], line: string): number | undefined {
  const [gists, wanted] = [lines.map(gist), gist(line)];
  const place = gists.indexOf(wanted);
  return place >= 0 && place === gists.lastIndexOf(wanted) ? place : undefined;
}

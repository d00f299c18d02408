import { diffArrays } from "diff";

/** One run of changed lines. Lines count from 0. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  removed: string[];
  added: string[];
}

export function hunksBetween(before: readonly string[], after: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [oldLine, newLine] = [0, 0];
  let open: Hunk | undefined;
  for (const { added, removed, value } of diffArrays([...before], [...after])) {
    if (added || removed) {
      if (open === undefined) {
        open = { oldStart: oldLine, newStart: newLine, removed: [], added: [] };
        hunks.push(open);
      }
      open[added ? "added" : "removed"] = value;
    } else open = undefined;
    if (!added) oldLine += value.length;
    if (!removed) newLine += value.length;
  }
  return hunks;
}

/** For each line of `before`, where it stands in `after`; undefined if it was changed or removed. */
export function traceLines(before: readonly string[], after: readonly string[]): (number | undefined)[] {
  const places: (number | undefined)[] = [];
  let line = 0;
  for (const { added, removed, value } of diffArrays([...before], [...after])) {
    if (added) line += value.length;
    else for (const _ of value) places.push(removed ? undefined : line++);
  }
  return places;
}

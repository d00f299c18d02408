/** Lines with their endings still on, so that joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

export function withoutEnding(line: string): string {
  return line.replace(/\r?\n$|\r$/, "");
}

export function bareLines(text: string): string[] {
  const lines = text.split(/\r\n|\r|\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function lineEnding(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
}

/** The line, counted from 1, that a character offset falls on. */
export function lineAt(text: string, offset: number): number {
  return lineFinder(text.slice(0, offset))(offset);
}

/** `lineAt` for many offsets of one text, which it reads once. */
export function lineFinder(text: string): (offset: number) => number {
  const ends = Array.from(text.matchAll(/\r\n|\r|\n/g), ({ index }) => index);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

/** Replaces the lines from `start` up to `end` (counted from 0) with `lines`. */
export interface Splice {
  start: number;
  end: number;
  lines: readonly string[];
}

/**
 * Applies splices that don't overlap. Every other byte stays, new lines get the text's own line ending,
 * and a text that ended without one still does.
 */
export function spliceLines(text: string, splices: readonly Splice[]): string {
  const ending = lineEnding(text);
  const unterminated = /[^\r\n]$/.test(text);
  const lines = splitLines(unterminated ? text + ending : text);
  const pieces: string[] = [];
  let next = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(lines.slice(next, splice.start).join(""), splice.lines.map((line) => line + ending).join(""));
    next = splice.end;
  }
  const joined = pieces.join("") + lines.slice(next).join("");
  return unterminated ? withoutEnding(joined) : joined;
}

/** How many distinct lines are in just one of the two. */
export function lineDistance(a: string, b: string): number {
  const [left, right] = [new Set(bareLines(a)), new Set(bareLines(b))];
  return left.size + right.size - 2 * [...left].filter((line) => right.has(line)).length;
}

/** Whether all of `wanted` are among `lines`, in the same order. */
export function isSubsequence(wanted: readonly string[], lines: readonly string[]): boolean {
  let found = 0;
  for (const line of lines) if (line === wanted[found]) found++;
  return found === wanted.length;
}

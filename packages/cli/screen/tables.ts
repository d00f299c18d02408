import { clip, padTo, USUAL_WIDTH, widthOf, wrap } from "./width.js";

/**
 * Starts each cell. A view indents its tables after making them, so they can be fitted only when they are printed.
 * Users' text can't hold this character by then.
 */
const CELL = "\x1f";
/** Likewise marks a line that is cut at the edge of the screen. */
const CLIPPED = "\x1e";
const GAP = "  ";
/** Sentences are hard to read in a narrower column. */
const PROSE_WIDTH = 30;

type Rows = readonly (readonly string[])[];

/** Rows as aligned columns, for `fitTables` to finish. */
export function columns(rows: Rows): string[] {
  const flat = rows.flatMap((row) => sideBySide(row.map((cell) => plain(cell).replaceAll("\t", " ").split("\n"))));
  const widths = widest(flat, widthOf);
  return flat.map((row) => row.map((cell, column) => CELL + padTo(widths[column] ?? 0, cell)).join(""));
}

/** A text that takes one line at most. */
export function clipped(text: string): string {
  return CLIPPED + text.replace(/[^\S\n]*\n\s*|\t/g, " ");
}

/** With no width, as in a pipe, each row stays on one line. */
export function fitTables(marked: readonly string[], width: number | undefined): string[] {
  const lines = marked.map((line) =>
    line.includes(CLIPPED) ? clip(line.replace(CLIPPED, ""), width || USUAL_WIDTH) : line,
  );
  if (!width) return lines.map(plain);
  const blocks: { margin: string; rows: string[][] }[] = [];
  for (const line of lines) {
    const [margin = "", ...cells] = line.split(CELL);
    const last = blocks.at(-1);
    if (cells.length > 0 && last?.margin === margin && last.rows[0]?.length === cells.length) last.rows.push(cells);
    else blocks.push({ margin, rows: cells.length > 0 ? [cells] : [] });
  }
  return blocks.flatMap(({ margin, rows }) =>
    rows.length === 0 ? margin : fit(rows, width - widthOf(margin)).map((line) => (margin + line).trimEnd()),
  );
}

function plain(line: string): string {
  return line.includes(CELL) ? line.replace(CELL, "").replaceAll(CELL, GAP).trimEnd() : line;
}

function fit(padded: Rows, room: number): string[] {
  const rows = padded.map((row) => row.map((cell) => cell.trimEnd()));
  const widths = widest(rows, widthOf);
  const [leading, last = 0] = [widths.slice(0, -1), widths.at(-1)];
  const left = room - total([...leading, 0]);
  if (left >= Math.min(last, PROSE_WIDTH)) return draw(rows, [...leading, left]);
  const below = (text: string): string[] => (text ? wrap(text, room - GAP.length).map((line) => GAP + line) : []);
  const isProse = last > PROSE_WIDTH * 1.5;
  if (isProse && total(leading) <= room)
    return rows.flatMap((row) => [
      ...draw([row.slice(0, -1)], leading).filter((line) => line.trim()),
      ...below(row.at(-1) ?? ""),
    ]);
  const narrowed = narrow(rows, widths, room);
  if (narrowed) return draw(rows, narrowed);
  return rows.flatMap(([first = "", ...rest]) => [
    ...(first ? wrap(first, room) : []),
    ...below(rest.join(GAP).trim()),
  ]);
}

/** Takes from the widest columns first, and never splits a word, which may be an id to copy. */
function narrow(rows: Rows, natural: readonly number[], room: number): number[] | undefined {
  const floors = widest(rows, (cell) => cell.split(" ").reduce((most, word) => Math.max(most, widthOf(word)), 0));
  if (total(floors) > room) return undefined;
  const cappedAt = (cap: number): number[] =>
    natural.map((width, column) => Math.max(floors[column] ?? 0, Math.min(width, cap)));
  let cap = room;
  while (total(cappedAt(cap)) > room) cap--;
  return cappedAt(cap);
}

function draw(rows: Rows, widths: readonly number[]): string[] {
  return rows
    .flatMap((row) => sideBySide(row.map((cell, column) => wrap(cell, widths[column] ?? 0))))
    .map((row) => row.map((cell, column) => padTo(widths[column] ?? 0, cell)).join(GAP));
}

/** Cells of several lines each, as rows of one line. */
function sideBySide(cells: Rows): string[][] {
  const length = Math.max(1, ...cells.map((lines) => lines.length));
  return Array.from({ length }, (_, index) => cells.map((lines) => lines[index] ?? ""));
}

function widest(rows: Rows, measure: (cell: string) => number): number[] {
  return (rows[0] ?? []).map((_, column) => rows.reduce((most, row) => Math.max(most, measure(row[column] ?? "")), 0));
}

function total(widths: readonly number[]): number {
  return widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
}

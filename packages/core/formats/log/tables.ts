// Reads tables line by line, since those in logs are often not valid Markdown.

import type { Problem } from "#core/base";
import { type Block, cellsOf, columnNames, isDelimiterRow } from "#core/text";
import { NO_HEADLINE, takeLeadingDate } from "./headline.js";
import { isErrorLabel, isFixLabel, type Label, labelOf } from "./labels.js";
import { outlineOf, type Section } from "./outline.js";
import { LIST_MARK, type Part, type RawEntry } from "./parts.js";
import { isEmptyValue, startsWithSlot, wordCount } from "./phrases.js";

interface TableLine {
  cells: string[];
  /** A line with a date is never a header. */
  isDated: boolean;
  /** Whether Markdown's syntax marks it as a header. */
  opensTable: boolean;
}

/** Groups rows under their headers. Leaves out delimiters, empty rows and a template's rows. */
function tablesOf<Line extends TableLine>(lines: readonly Line[]): { header: Line | null; rows: Line[] }[] {
  let table: { header: Line | null; rows: Line[] } = { header: null, rows: [] };
  const tables = [table];
  for (const line of lines) {
    const { cells, isDated, opensTable } = line;
    if (isDelimiterRow(cells) || cells.every(isEmptyValue) || startsWithSlot(cells[0] ?? "")) continue;
    if (!isDated && (table.header === null || opensTable)) {
      table = { header: line, rows: [] };
      tables.push(table);
    } else if (isDated || columnNames(cells).join() !== columnNames(table.header?.cells ?? []).join())
      table.rows.push(line);
  }
  return tables;
}

/** The columns of a table of lessons, if this row is the header of one. */
export function lessonColumns({ kind, lines: [line = ""] }: Part): Label[] | null {
  if (kind !== "line" || !line.includes("|") || /\d{4}/.test(line)) return null;
  const columns = cellsOf(line).map(labelOf);
  const isDated = columns.some(({ role }) => role === "date");
  return columns.some(isFixLabel) || (isDated && columns.some(isErrorLabel)) ? columns : null;
}

/** One entry for each row. Rows with no header are read as date, what went wrong, rule. */
export function tableEntries(parts: readonly Part[], warnings: Problem[]): RawEntry[] {
  const lines = parts.map((part, index) => {
    const cells = cellsOf(part.lines.join(" "));
    const opensTable = isDelimiterRow(cellsOf(parts[index + 1]?.lines[0] ?? ""));
    return { part, index, cells, opensTable, isDated: Boolean(takeLeadingDate(cells[0] ?? "")?.date) };
  });
  // A template's row may have a number or a real date before its first slot.
  const filledIn = lines.filter(({ cells }) => !startsWithSlot(cells[1] ?? ""));
  return tablesOf(filledIn).flatMap(({ header, rows }) => {
    const columns = header && lessonColumns(header.part);
    if (!header || columns)
      return rows.map(({ part, cells }) => entryOfRow(part, cells, columns ?? guessColumns(cells)));
    const isContents = parts[header.index + 2]?.lines[0]?.includes("](#");
    const message = 'this table was not read: it has no column such as "Fix", "Rule" or "Lesson".';
    if (!isContents) warnings.push({ line: header.part.start + 1, message });
    return [];
  });
}

function entryOfRow(row: Part, cells: readonly string[], columns: readonly Label[]): RawEntry {
  const parts = cells.flatMap((cell, at): Part[] =>
    isEmptyValue(cell)
      ? []
      : [{ ...row, label: columns[at] ?? labelOf("note"), lines: [cell.replace(/<br ?\/?>/gi, "\n")] }],
  );
  return { headline: NO_HEADLINE, parts, marker: null, start: row.start, end: row.end };
}

function guessColumns(cells: readonly string[]): Label[] {
  const nameOf = (cell: string, index: number): string => {
    if (index === 0) return "date";
    if (index === cells.length - 1) return "rule";
    return wordCount(cell) > 2 ? "mistake" : "category";
  };
  return cells.map((cell, index) => labelOf(nameOf(cell, index)));
}

export interface Row {
  cells: string[];
  /** The header of its table in lower case, or null if there is none. */
  head: string[] | null;
  line: number;
}

/** The rows of all tables in a file. Tables that agents append to often lack a header, or have blank lines in them. */
export function readRows(text: string): { rows: Row[]; warnings: Problem[] } {
  const { lines, sections, warnings } = outlineOf(text, "entries");
  const linesOf = ({ kind, start, end }: Block): (TableLine & { line: number })[] =>
    lines.slice(start, kind === "code" ? start : end).flatMap((written, offset) => {
      const line = written.replace(LIST_MARK, "");
      const cells = cellsOf(line);
      if (cells.length < 2) return [];
      const isDated = cells.slice(0, 3).some((cell) => takeLeadingDate(cell) !== null);
      if (!isDated && kind !== "table" && !line.trimStart().startsWith("|")) return [];
      return { cells, isDated, opensTable: kind === "table" && offset === 0, line: start + offset + 1 };
    });
  const rowsOf = ({ blocks, children }: Section): Row[] => [
    ...tablesOf(blocks.flatMap(linesOf)).flatMap(({ header, rows }) => {
      const head = header && columnNames(header.cells);
      return rows.map(({ cells, line }) => ({ cells, head, line }));
    }),
    ...children.flatMap(rowsOf),
  ];
  return { rows: sections.flatMap(rowsOf), warnings };
}

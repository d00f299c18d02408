// Reads tables line by line, since those in logs are often not valid Markdown.

import type { Problem } from "#core/base";
import { cellsOf, columnNames, isDelimiterRow } from "#core/text";
import { NO_HEADLINE, takeLeadingDate } from "./headline.js";
import { isErrorLabel, isFixLabel, type Label, labelOf } from "./labels.js";
import { outlineOf, type Section } from "./outline.js";
import { LIST_MARK, type Part, type RawEntry } from "./parts.js";
import { isEmptyValue, startsWithSlot, wordCount } from "./phrases.js";

/** The columns of a table of lessons, if this row is the header of one. */
export function lessonColumns({ kind, lines: [line = ""] }: Part): Label[] | null {
  if (kind !== "line" || !line.includes("|") || /\d{4}/.test(line)) return null;
  const columns = cellsOf(line).map(labelOf);
  const isDated = columns.some(({ role }) => role === "date");
  return columns.some(isFixLabel) || (isDated && columns.some(isErrorLabel)) ? columns : null;
}

/** One entry for each row. Rows with no header are read as date, what went wrong, rule. */
export function tableEntries(rows: readonly Part[], warnings: Problem[]): RawEntry[] {
  const entries: RawEntry[] = [];
  let columns: Label[] | "other" | null = null;
  for (const [index, row] of rows.entries()) {
    const line = row.lines.join(" ");
    const cells = cellsOf(line);
    if (isDelimiterRow(cells) || cells.every(isEmptyValue) || cells.slice(0, 2).some(startsWithSlot)) continue;
    const next = rows[index + 1];
    const isDated = Boolean(takeLeadingDate(cells[0] ?? "")?.date);
    const isHead =
      !isDated && (columns === null || (next !== undefined && isDelimiterRow(cellsOf(next.lines[0] ?? ""))));
    if (isHead) {
      columns = lessonColumns(row) ?? "other";
      const isContents = rows[index + 2]?.lines[0]?.includes("](#");
      if (columns === "other" && !isContents) {
        warnings.push({
          line: row.start + 1,
          message: 'this table was not read: it has no column such as "Fix", "Rule" or "Lesson".',
        });
      }
    } else if (columns !== "other") {
      const labels: readonly Label[] = columns ?? guessColumns(cells);
      const parts = cells.flatMap((cell, at): Part[] =>
        isEmptyValue(cell)
          ? []
          : [{ ...row, label: labels[at] ?? labelOf("note"), lines: [cell.replace(/<br ?\/?>/gi, "\n")] }],
      );
      entries.push({ headline: NO_HEADLINE, parts, marker: null, start: row.start, end: row.end });
    }
  }
  return entries;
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
  const rows: Row[] = [];
  const visit = ({ blocks, children }: Section): void => {
    let head: Row["head"] = null;
    for (const { kind, start, end } of blocks) {
      for (let index = start; index < end && kind !== "code"; index++) {
        const line = lines[index]?.replace(LIST_MARK, "") ?? "";
        const cells = cellsOf(line);
        const names = columnNames(cells);
        if (cells.length < 2 || isDelimiterRow(cells) || cells.every(isEmptyValue) || startsWithSlot(cells[0] ?? ""))
          continue;
        if (cells.slice(0, 3).some((cell) => takeLeadingDate(cell) !== null))
          rows.push({ cells, head, line: index + 1 });
        else if (kind !== "table" && !line.trimStart().startsWith("|")) continue;
        else if (head === null || (kind === "table" && index === start) || names.join() === head.join()) head = names;
        else rows.push({ cells, head, line: index + 1 });
      }
    }
    children.forEach(visit);
  };
  sections.forEach(visit);
  return { rows, warnings };
}

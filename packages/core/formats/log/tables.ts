import type { Problem } from "#core/base";
import type { Draft } from "./draft.js";
import { NO_HEADLINE, takeLeadingDate } from "./headline.js";
import { type Label, labelOf, tellsError, tellsFix } from "./labels.js";
import type { Part } from "./parts.js";
import { opensWithBlank, saysNothing, wordCount } from "./phrases.js";
import { cellsOf, isRuleRow } from "./rows.js";

/** The columns of a table of lessons, if this row is the head of one. */
export function lessonColumns({ kind, lines: [line = ""] }: Part): Label[] | null {
  if (kind !== "line" || !line.includes("|") || /\d{4}/.test(line)) return null;
  const columns = cellsOf(line).map(labelOf);
  const isDated = columns.some(({ role }) => role === "date");
  const tells = columns.some(tellsFix) || (isDated && columns.some(tellsError));
  return tells ? columns : null;
}

/** One draft for each row. Rows with no head above them are read as date, what went wrong, rule. */
export function tableDrafts(rows: readonly Part[], warnings: Problem[]): Draft[] {
  const drafts: Draft[] = [];
  let columns: Label[] | "other" | null = null;
  for (const [index, row] of rows.entries()) {
    const line = row.lines.join(" ");
    const cells = cellsOf(line);
    if (isRuleRow(cells) || cells.every(saysNothing) || cells.slice(0, 2).some(opensWithBlank)) continue;
    const next = rows[index + 1];
    const isDated = Boolean(takeLeadingDate(cells[0] ?? "")?.date);
    const isHead = !isDated && (columns === null || (next !== undefined && isRuleRow(cellsOf(next.lines[0] ?? ""))));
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
        saysNothing(cell)
          ? []
          : [{ ...row, label: labels[at] ?? labelOf("note"), lines: [cell.replace(/<br ?\/?>/gi, "\n")] }],
      );
      drafts.push({ headline: NO_HEADLINE, parts, marker: null, start: row.start, end: row.end });
    }
  }
  return drafts;
}

function guessColumns(cells: readonly string[]): Label[] {
  const nameOf = (cell: string, index: number): string => {
    if (index === 0) return "date";
    if (index === cells.length - 1) return "rule";
    return wordCount(cell) > 2 ? "mistake" : "category";
  };
  return cells.map((cell, index) => labelOf(nameOf(cell, index)));
}

import type { Problem } from "#core/base";
import { takeLeadingDate } from "./headline.js";
import { outlineOf, type Section } from "./outline.js";
import { LIST_MARK } from "./parts.js";
import { opensWithBlank, saysNothing } from "./phrases.js";
import { cellsOf, isRuleRow } from "./rows.js";

export interface Row {
  cells: string[];
  /** The head of its table in lower case, or null if there is none. */
  head: string[] | null;
  line: number;
}

/** The rows of a file's tables. Those that agents add to lose their heads, and gain blank lines and stray rules. */
export function readRows(text: string): { rows: Row[]; warnings: Problem[] } {
  const { lines, sections, warnings } = outlineOf(text, "entries");
  const rows: Row[] = [];
  const visit = ({ blocks, children }: Section): void => {
    let head: Row["head"] = null;
    for (const { kind, start, end } of blocks) {
      for (let index = start; index < end && kind !== "code"; index++) {
        const line = lines[index]?.replace(LIST_MARK, "") ?? "";
        const cells = cellsOf(line);
        const names = cells.map((cell) => cell.replace(/[*_`]/g, "").toLowerCase());
        if (cells.length < 2 || isRuleRow(cells) || cells.every(saysNothing) || opensWithBlank(cells[0] ?? ""))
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

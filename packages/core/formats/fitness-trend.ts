import type { Problem } from "#core/base";
import { type Row, readRows, takeLeadingDate } from "#core/formats/log";
import { parseMarkdown, sectionEnd, unclearDate } from "#core/text";
import { tidyTables } from "./ecosystem-tables.js";

const DIMENSIONS = ["coverage", "coherence", "activity", "quality", "adaptability"] as const;
type Score = "efs" | (typeof DIMENSIONS)[number];

/** One row of the EFS Trend table in `.agents/ECOSYSTEM.md`. A score is null where it wasn't measured. */
export interface TrendRow extends Record<Score, number | null> {
  date: string | null;
  grade: string | null;
  trigger: string | null;
  line: number;
}

/** From the section of that name if there is one, and otherwise from any table with a date and an EFS. */
export function readFitnessTrend(written: string): { entries: TrendRow[]; warnings: Problem[] } {
  const text = tidyTables(written);
  const { rows, warnings } = readRows(text);
  const document = parseMarkdown(text);
  const heading = document.blocks.find(({ kind, title }) => kind === "heading" && /efs trend/i.test(title));
  const [from, to] = heading ? [heading.start, sectionEnd(document, { ...heading, depth: 6 })] : [0, Infinity];
  const own = rows.filter(
    ({ head, line }) => line > from && line <= to && columnOf(head, "date") >= 0 && isTrendHead(head),
  );
  const missing = DIMENSIONS.filter((name) => own[0] && columnOf(own[0].head, name) < 0);
  if (own[0] && missing.length > 0)
    warnings.push({
      line: own[0].line,
      message: `the table has no column for ${missing.join(", ")}, which count as unmeasured.`,
    });
  return { entries: own.flatMap((row) => entryOf(row, warnings)), warnings };
}

function isTrendHead(head: Row["head"]): boolean {
  return DIMENSIONS.some((name) => columnOf(head, name) >= 0) || (head?.includes("efs") ?? false);
}

/** A column may be cut short, as "Cov.", or go on, as "Coverage (25%)". */
function columnOf(head: Row["head"], name: string): number {
  const opens = (cell: string): boolean => {
    const [word = ""] = /^[a-z]{3,}/.exec(cell) ?? [];
    return word !== "" && name.startsWith(word);
  };
  return head?.findIndex(opens) ?? -1;
}

function entryOf({ cells, head, line }: Row, warnings: Problem[]): TrendRow[] {
  const needed = Math.max(...DIMENSIONS.map((name) => columnOf(head, name))) + 1;
  const cell = (name: string): string => cells[columnOf(head, name)]?.replace(/[*`]/g, "") ?? "";
  // A cell that is left out moves the rest along, which shows as a number where the grade should be.
  if (cells.length < needed || /^\d/.test(cell("grade"))) {
    warnings.push({ line, message: "this row was not read: its cells don't match the table's columns." });
    return [];
  }
  const score = (name: Score): number | null => {
    const value = Number(/^\d{1,3}(?:[.,]\d+)?(?!\d)/.exec(cell(name))?.[0].replace(",", "."));
    if (value <= 100) return value;
    if (/\d/.test(cell(name)))
      warnings.push({ line, message: `${name} is "${cell(name)}", not a number from 0 to 100.` });
    return null;
  };
  const date = takeLeadingDate(cell("date"))?.date ?? { written: cell("date"), index: 0, day: null };
  if (date.day === null) warnings.push(unclearDate(date, line));
  const entry = {
    date: date.day,
    efs: score("efs"),
    grade: cell("grade") || null,
    coverage: score("coverage"),
    coherence: score("coherence"),
    activity: score("activity"),
    quality: score("quality"),
    adaptability: score("adaptability"),
    trigger: cell("trigger") || null,
    line,
  };
  if (DIMENSIONS.every((name) => entry[name] === null))
    warnings.push({ line, message: "this row has no score for any dimension, so it doesn't count as a reading." });
  return [entry];
}

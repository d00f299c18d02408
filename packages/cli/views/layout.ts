import { stripVTControlCharacters } from "node:util";

/** Rows as aligned columns. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const width = (cell = ""): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, width(row[column])), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - width(cell)))
      .join("  ")
      .trimEnd(),
  );
}

export function indent(lines: readonly string[]): string[] {
  return lines.flatMap((line) => line.split("\n")).map((line) => line && `  ${line}`);
}

/** The groups that have any lines, with a blank line between them. */
export function paragraphs(...groups: readonly (readonly string[])[]): string[] {
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group) => ["", ...group])
    .slice(1);
}

/** An ISO time to the minute. */
export function when(time: string): string {
  return `${time.slice(0, 16).replace("T", " ")} UTC`;
}

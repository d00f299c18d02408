const RULE_CELL = /^:?-+:?$/;
// A pipe in a code span is meant as text, though Markdown would split there.
const PIECE = /\\\||`[^`]{1,400}`|\||[^\\`|]+|[\\`]/g;

/** The cells of a line with pipes, whether or not a well-formed table is around it. */
export function cellsOf(line: string): string[] {
  const row = line.trim();
  const cells = [""];
  const pieces = (row.split("`").length % 2 === 1 ? row.match(PIECE) : row.split(/(?<!\\)(\|)/)) ?? [];
  for (const piece of pieces) {
    if (piece === "|") cells.push("");
    else cells[cells.length - 1] += piece.replaceAll("\\|", "|");
  }
  if (row.startsWith("|")) cells.shift();
  if (cells.length > 1 && cells.at(-1) === "") cells.pop();
  return cells.map((cell) => cell.trim());
}

/** The `|---|---|` under a table's head. */
export function isRuleRow(cells: readonly string[]): boolean {
  return cells.every((cell) => RULE_CELL.test(cell));
}

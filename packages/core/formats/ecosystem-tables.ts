import { MARKER, readMarker, writeMarker } from "#core/formats/log";
import {
  appendBlock,
  type Block,
  bareLines,
  cellsOf,
  columnNames,
  parseMarkdown,
  type Splice,
  sectionEnd,
  spliceLines,
  tableHead,
  tableRow,
  unescapeMarkdown,
} from "#core/text";

export const UNMEASURED = "–";

export interface EcosystemTable {
  title: string;
  columns: readonly string[];
  newestFirst?: boolean;
}

export const TABLES = {
  flags: { title: "Flags", columns: ["Date", "Flag", "Detail"] },
  trend: {
    title: "EFS Trend",
    columns: ["Date", "EFS", "Grade", "Coverage", "Coherence", "Activity", "Quality", "Adaptability", "Trigger"],
    newestFirst: true,
  },
  phase: { title: "Phase Transitions", columns: ["Date", "From", "To", "Confidence", "Signals"], newestFirst: true },
  override: { title: "AFFINITY Overrides", columns: ["Agent", "Override", "Reason", "Expires"] },
  card: {
    title: "Pattern Cards",
    columns: ["ID", "Agents", "First seen", "Frequency", "Insight", "When to apply", "Confidence"],
  },
  brief: { title: "Discovery Briefs", columns: ["ID", "Finding", "Evidence", "Target agents", "Action", "Status"] },
  sunset: { title: "Sunsets", columns: ["Agent", "Status", "Successor", "Last notice", "Retirement", "Migration"] },
  rollbacks: {
    title: "Rollback Log",
    columns: ["Date", "Original Action", "Reason", "Rollback Method", "EFS Before", "EFS After"],
  },
} as const satisfies Record<string, EcosystemTable>;

/** An action's id doesn't show its table, so the marker of its row does. */
const TABLE_BY_ID_PREFIX: Readonly<Record<string, string>> = { efs: "trend", flag: "flags", x: "rollbacks" };

/**
 * Updates Darwin's rows of one table in ECOSYSTEM.md by id, and makes the table if it is missing. The rows come oldest
 * first, and null takes one out. People's rows and columns stay, and so do rows with an id that isn't given.
 */
export function setRows(
  text: string,
  table: EcosystemTable,
  rows: ReadonlyMap<string, readonly string[] | null>,
): string {
  const { lines, place, head, hasEveryName } = findTable(text, table);
  const names = table.columns.map((name) => name.toLowerCase());
  const order = hasEveryName ? head : names;
  const lineOf = (id: string, cells: readonly string[], old = ""): string =>
    tableRow(
      order.map(
        (name, index) =>
          (names.includes(name) ? cells[names.indexOf(name)] : unescapeMarkdown(cellsIn(old)[index] ?? "")) ||
          UNMEASURED,
      ),
    ).replace(/ \|$/, () => ` ${writeMarker({ id, table: tableOfId(id) ? "" : keyOf(table) })} |`);

  const placed = new Set<string>();
  const splices = lines.flatMap((line, start): Splice[] => {
    const id = readMarker(line)?.id ?? "";
    const cells = rows.get(id);
    if (cells === undefined) return [];
    const kept = cells === null || placed.has(id) ? [] : [lineOf(id, cells, line)];
    placed.add(id);
    return [{ start, end: start + 1, lines: kept }];
  });
  const added = [...rows].flatMap(([id, cells]) => (cells && !placed.has(id) ? lineOf(id, cells) : []));
  return addRows(text, splices, table, place, table.newestFirst ? added.reverse() : added);
}

/**
 * Repairs what git's union merge makes of two clones' rows: a row twice, a row in another table, or a table twice.
 * Only Darwin's rows move, and only a table that held nothing else goes.
 */
export function tidyTables(text: string): string {
  const lines = bareLines(text);
  const rows = lines.flatMap((line, start) => {
    const { id, table = tableOfId(id) } = readMarker(line) ?? {};
    return id !== undefined && line.startsWith("|") ? { id, table, line, start } : [];
  });
  const firstAt = new Map(rows.toReversed().map(({ id, start }) => [id, start]));
  const gone = new Set(rows.flatMap(({ id, start }) => (firstAt.get(id) === start ? [] : start)));
  const moved = Object.entries<EcosystemTable>(TABLES).map(([key, table]) => {
    const own = rows.filter((row) => row.table === key && !gone.has(row.start));
    const { start = 0, end = 0 } = own.length > 0 ? (findTable(text, table).place.table ?? {}) : {};
    // Rows that a person has moved as a whole, or whose heading they changed, are where they want them.
    const strays = end === 0 ? [] : own.filter((row) => row.start < start || row.start >= end);
    for (const { start } of strays) gone.add(start);
    for (const index of repeatedHeaders(lines, table, new Set(rows.map((row) => row.start)))) gone.add(index);
    return { table, added: strays.map(({ line }) => line) };
  });
  if (gone.size === 0) return text;
  return moved.reduce(
    (next, { table, added }) => addRows(next, [], table, findTable(next, table).place, added),
    spliceLines(
      text,
      [...gone].map((start) => ({ start, end: start + 1, lines: [] })),
    ),
  );
}

/** The heading and head of each later copy of a table that Darwin made, unless a person has a row in it. */
function repeatedHeaders(lines: readonly string[], table: EcosystemTable, ownRows: ReadonlySet<number>): number[] {
  const header = [`### ${table.title}`, "", ...tableHead(table.columns)];
  const starts = lines.flatMap((_, start) =>
    header.every((line, index) => lines[start + index] === line) ? start : [],
  );
  return starts.slice(1).flatMap((start) => {
    let end = start + header.length;
    while (ownRows.has(end)) end++;
    if (lines[end]?.startsWith("|")) return [];
    return [...(lines[start - 1] === "" ? [start - 1] : []), ...header.map((_, index) => start + index)];
  });
}

interface Place {
  heading: Block | undefined;
  table: Block | undefined;
}

function findTable(
  text: string,
  { title, columns }: EcosystemTable,
): { lines: string[]; place: Place; head: string[]; hasEveryName: boolean } {
  const document = parseMarkdown(text);
  const { lines, blocks } = document;
  const heading = blocks.find(
    (block) =>
      block.kind === "heading" &&
      block.title
        .toLowerCase()
        .replace(/^[^a-z]*(?:dynamic )?/, "")
        .startsWith(title.toLowerCase()),
  );
  const end = heading ? sectionEnd(document, { ...heading, depth: 6 }) : 0;
  const headOf = (line = ""): string[] => columnNames(cellsOf(line));
  const names = columns.map((name) => name.toLowerCase());
  // A table that is taken over may have its columns in another order, more of them, or other names for them.
  const hasEveryName = (head: readonly string[]): boolean => names.every((name) => head.includes(name));
  const table = blocks.find(({ kind, start }) => {
    const head = kind === "table" && heading && start > heading.start && start < end ? headOf(lines[start]) : [];
    return hasEveryName(head) || head.length === names.length;
  });
  const head = headOf(table && lines[table.start]);
  return { lines, place: { heading, table }, head, hasEveryName: hasEveryName(head) };
}

function addRows(
  text: string,
  splices: readonly Splice[],
  { title, columns, newestFirst }: EcosystemTable,
  { heading, table }: Place,
  added: readonly string[],
): string {
  if (added.length === 0) return spliceLines(text, splices);
  const fresh = ["", ...tableHead(columns), ...added];
  if (!heading)
    return appendBlock(spliceLines(text, splices), [
      ...(text.trim() ? [] : ["# Ecosystem", ""]),
      `### ${title}`,
      ...fresh,
    ]);
  const at = table ? (newestFirst ? table.start + 2 : table.end) : heading.end;
  return spliceLines(text, [...splices, { start: at, end: at, lines: table ? added : [...fresh, ""] }]);
}

function tableOfId(id = ""): string | undefined {
  return TABLE_BY_ID_PREFIX[id.split("-")[0] ?? ""];
}

function keyOf(table: EcosystemTable): string {
  return Object.entries<EcosystemTable>(TABLES).find(([, each]) => each === table)?.[0] ?? "";
}

/** One of Darwin's rows as it stands in the file. */
export function rowWith(text: string, id: string): { line: string; cells: string[] } | undefined {
  const line = bareLines(text).find((each) => readMarker(each)?.id === id);
  return line === undefined ? undefined : { line, cells: cellsIn(line) };
}

function cellsIn(line: string): string[] {
  return cellsOf(line.replace(MARKER, ""));
}

/** The ids of Darwin's rows, by line number from 1. */
export function rowIds(text: string): Map<number, string> {
  const ids = bareLines(text).map((line, index) => [index + 1, readMarker(line)?.id ?? ""] as const);
  return new Map(ids.filter(([, id]) => id !== ""));
}

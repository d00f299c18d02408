import { oneLine, shorten } from "#core/text";
import { MAX_TEXT_LENGTH } from "../content/content.js";
import { attribute, type DomNode, isUnseen, visit } from "./dom.js";
import { textIn } from "./dom-text.js";

const MAX_COLUMN_SPAN = 50;
const MAX_HEADER_LENGTH = 100;

/** Each row as "Header: cell; Header: cell". Undefined for a table that only lays out the page. */
export function tableRows(table: DomNode): string[] | undefined {
  if (table.querySelector("table") ?? table.querySelector("h1, h2, h3")) return undefined;
  const rows = partsOf(table, "tr").map((row) => partsOf(row, "td", "th"));
  if (rows.every((cells) => cells.length < 2)) return undefined;
  const lines = partsOf(table, "caption").map(textIn);
  let headers: string[] = [];
  let carried: { text: string; rows: number }[] = [];
  let length = 0;
  for (const [index, cells] of rows.entries()) {
    // Headers and spanning cells are repeated in each row, so a small table could fill the memory.
    if (length > MAX_TEXT_LENGTH) break;
    const columns = carried.map(({ text, rows }) => ({ text, rows: rows - 1 }));
    let column = 0;
    const isHeader = index < rows.length - 1 && cells.length > 1 && cells.every(isHeaderCell);
    for (const cell of cells) {
      const text = oneLine(textIn(cell));
      for (let part = 0; part < Math.min(span(cell, "colspan"), MAX_COLUMN_SPAN); part++) {
        while ((columns[column]?.rows ?? 0) > 0) column++;
        columns[column] = { text: part === 0 || isHeader ? text : "", rows: span(cell, "rowspan") };
      }
    }
    carried = columns;
    const texts = columns.map(({ text, rows }) => (rows > 0 ? text : ""));
    if (isHeader) {
      headers = texts.map((text) => (text ? `${shorten(text, MAX_HEADER_LENGTH)}: ` : ""));
      continue;
    }
    const line = texts.flatMap((text, at) => (text ? `${headers[at] ?? ""}${text}` : [])).join("; ");
    lines.push(line);
    length += line.length;
  }
  return lines;
}

/** The corner of a table is often an empty <td>. */
function isHeaderCell(cell: DomNode, column: number): boolean {
  const inHead = cell.parentNode?.parentNode?.localName === "thead";
  return inHead || cell.localName === "th" || (column === 0 && !cell.textContent?.trim());
}

function span(cell: DomNode, name: string): number {
  return Math.max(1, Number(attribute(cell, name)) || 1);
}

function partsOf(root: DomNode, ...tags: string[]): DomNode[] {
  const parts: DomNode[] = [];
  const enter = (node: DomNode): boolean => {
    if (node.localName === undefined || isUnseen(node)) return false;
    const isPart = tags.includes(node.localName);
    if (isPart) parts.push(node);
    return !isPart;
  };
  visit(root, enter, () => {});
  return parts;
}

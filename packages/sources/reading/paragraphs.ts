import { oneLine, shorten } from "#core/text";
import { HEADING, ITEM, MAX_TEXT_LENGTH } from "../content/content.js";
import { attribute, type DomNode, visit } from "./dom.js";

const TEXT_NODE = 3;
const BLOCKS = new Set(
  `address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form h1 h2 h3
  h4 h5 h6 header hr legend li main nav ol p pre section summary table td th tr ul`.split(/\s+/),
);
const MAX_COLUMN_SPAN = 50;
const MAX_HEADER_LENGTH = 100;

/**
 * A document's text, with headings and list items marked. html-to-text doesn't fit: it draws a table as a grid, where a
 * row means nothing once it is quoted alone, and it overflows the stack on a deeply nested page.
 */
export function paragraphsIn(root: DomNode): string[] {
  const paragraphs: string[] = [];
  let text = "";
  let headings = 0;
  let items = 0;
  let length = 0;
  const add = (paragraph: string): void => {
    paragraphs.push(paragraph);
    length += paragraph.length;
  };
  const flush = (): void => {
    const line = oneLine(text);
    if (line !== "") add((headings > 0 ? HEADING : items > 0 ? ITEM : "") + line);
    text = "";
  };
  const enter = (node: DomNode): boolean => {
    if (length > MAX_TEXT_LENGTH) return false;
    if (node.nodeType === TEXT_NODE) text += node.textContent;
    const tag = node.localName;
    if (tag === undefined || tag === "title" || isNavigation(node)) return false;
    if (BLOCKS.has(tag)) flush();
    if (isHeading(node)) headings++;
    if (tag === "li") items++;
    text += gapBefore(node);
    const whole = tag === "pre" ? preformatted(node) : tag === "table" ? tableRows(node) : undefined;
    for (const paragraph of whole ?? []) add(oneLine(paragraph));
    return whole === undefined;
  };
  visit(root, enter, (node) => {
    if (BLOCKS.has(node.localName ?? "")) flush();
    if (isHeading(node)) headings--;
    if (node.localName === "li") items--;
  });
  flush();
  return paragraphs;
}

/** A menu, or the mark that links a heading to itself. */
function isNavigation(node: DomNode): boolean {
  if (node.localName === "a") return /^[#¶§]$/.test(node.textContent ?? "");
  return node.localName === "nav" || attribute(node, "role") === "navigation";
}

function isHeading({ localName = "" }: DomNode): boolean {
  return /^h[1-6]$/.test(localName);
}

/** Code is dropped, but standards and mail archives keep their prose in <pre>. */
function preformatted(pre: DomNode): string[] {
  return pre.querySelector("code") ? [] : textIn(pre).split(/\n[ \t]*\n/);
}

/** Run together, 10<sup>6</sup> or a year with a footnote would read as another figure. */
function gapBefore(node: DomNode): string {
  if (node.localName === "br") return " ";
  return node.localName === "sup" && /^[-−\d]/.test(node.textContent ?? "") ? "^" : "";
}

function textIn(root: DomNode): string {
  let text = "";
  const separate = (node: DomNode): void => {
    if (BLOCKS.has(node.localName ?? "")) text += " ";
  };
  const enter = (node: DomNode): boolean => {
    if (node.nodeType === TEXT_NODE) text += node.textContent;
    if (node.localName === undefined) return false;
    separate(node);
    text += gapBefore(node);
    return true;
  };
  visit(root, enter, separate);
  return text;
}

/** Each row as "Header: cell; Header: cell". Undefined for a table that only lays out the page. */
function tableRows(table: DomNode): string[] | undefined {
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
  visit(root, (node) => {
    const isPart = tags.includes(node.localName ?? "");
    if (isPart) parts.push(node);
    return !isPart;
  });
  return parts;
}

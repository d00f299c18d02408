import MarkdownIt from "markdown-it";
import { bareLines, lineEnding, withoutEnding } from "./lines.js";

/** A top-level block, or an item of a top-level list. Lines count from 0 and `end` is exclusive. */
export interface Block {
  kind: "heading" | "item" | "code" | "html" | "table" | "rule" | "text";
  start: number;
  end: number;
  /** For a heading, its depth and words. */
  depth: number;
  title: string;
}

export interface MarkdownDocument {
  lines: string[];
  blocks: Block[];
  /** A code fence or comment that the file never closes, and so swallows whatever follows. */
  unclosed: { line: number; closer: string } | null;
}

const KINDS: Readonly<Record<string, Block["kind"]>> = {
  heading_open: "heading",
  list_item_open: "item",
  fence: "code",
  code_block: "code",
  html_block: "html",
  table_open: "table",
  hr: "rule",
  paragraph_open: "text",
  blockquote_open: "text",
};

const parser = new MarkdownIt("commonmark").enable("table").disable("inline");

// The tokens inside blocks are never read, and those of a long log would take hundreds of megabytes.
parser.block.State = class extends parser.block.State {
  override push(type: string, tag: string, nesting: -1 | 0 | 1) {
    const isTitle = type === "inline" && this.level === 1 && this.tokens.at(-1)?.type === "heading_open";
    const token = super.push(type, tag, nesting);
    const isBlock = type in KINDS && token.level === (type === "list_item_open" ? 1 : 0);
    if (!isBlock && !isTitle) this.tokens.pop();
    return token;
  }
};

// At its nesting limit of 20 the parser gives the rest of the file to the block it is in. Nothing that deep is
// looked into here, so it is stepped over a line at a time.
const DEEPEST = 16;
parser.block.ruler.before("table", "too_deep", (state, line) => {
  if (state.level < DEEPEST) return false;
  state.line = line + 1;
  return true;
});

/** Parses from line `from` on, which lets a caller step over front matter and keep true line numbers. */
export function parseMarkdown(text: string, from = 0): MarkdownDocument {
  const lines = bareLines(text);
  // Text pasted from a page has no-break spaces where Markdown wants plain ones.
  const source = lines.slice(from).join("\n").replaceAll("\u00a0", " ");
  // A block that reaches this extra paragraph would also swallow anything appended to the file.
  const tokens = parser.parse(`${"\n".repeat(from)}${source}\n\nend`, {});
  const blocks: Block[] = [];
  let unclosed: MarkdownDocument["unclosed"] = null;
  for (const [index, token] of tokens.entries()) {
    const kind = KINDS[token.type];
    if (kind === undefined || token.map === null) continue;
    const [start, reach] = token.map;
    if (start >= lines.length) break;
    if (reach > lines.length + 1) {
      unclosed = { line: start + 1, closer: kind === "code" ? token.markup : htmlCloser(token.content.trimStart()) };
    }
    let end = Math.min(reach, lines.length);
    while (end > start + 1 && lines[end - 1]?.trim() === "") end--;
    const isHeading = kind === "heading";
    const title = isHeading ? (tokens[index + 1]?.content ?? "") : "";
    blocks.push({ kind, start, end, depth: isHeading ? Number(token.tag.slice(1)) : 0, title });
  }
  return { lines, blocks, unclosed };
}

function htmlCloser(html: string): string {
  const tag = /^<(script|pre|style|textarea)/i.exec(html)?.[1];
  if (tag !== undefined) return `</${tag}>`;
  return html.startsWith("<?") ? "?>" : html.startsWith("<![") ? "]]>" : "-->";
}

/** The line at which a heading's section ends. */
export function sectionEnd({ lines, blocks }: MarkdownDocument, heading: Block): number {
  const next = blocks.find(
    ({ kind, start, depth }) => kind === "heading" && start > heading.start && depth <= heading.depth,
  );
  return next?.start ?? lines.length;
}

// Without a line like this nothing can be left open, which spares parsing a long log.
const MAY_STAY_OPEN = /^[ \u00a0]{0,3}(?:```|~~~|<(?!!--[^\r\n]{0,400}-->))/m;

/** What a file's reader parses: its cleaned-up text, and the first line after any front matter. */
export interface AsRead {
  text: string;
  from: number;
}

/** Adds lines after a blank one, changing no byte that is already there. */
export function appendBlock(text: string, lines: readonly string[], asRead: AsRead = { text, from: 0 }): string {
  const ending = lineEnding(text);
  const unclosed = MAY_STAY_OPEN.test(asRead.text) ? parseMarkdown(asRead.text, asRead.from).unclosed : null;
  const lead = [...(/[^\r\n]/.test(text.slice(-1)) ? [""] : []), ...(unclosed ? [unclosed.closer] : [])];
  const endsBlank = text.trim() === "" || /[\r\n]/.test(withoutEnding(text.slice(text.trimEnd().length)));
  if (unclosed || !endsBlank) lead.push("");
  return text + [...lead, ...lines].map((line) => line + ending).join("");
}

/** The words that mark a rule as no longer holding. */
export const RETIRED = "(?:obsolete|deprecated|superseded|outdated|retired|withdrawn|archived)";

// What would stop a user's words being plain words: HTML, images, tags, striking out, and headings or fences.
const ANYWHERE = String.raw`<!--|\[(?:DARWIN|AGENT)\s*:`;
const OUTSIDE_CODE = String.raw`<(?:[a-z/?]|\\*!)|!\[|\[${RETIRED}\b`;
const AT_LINE_START = String.raw`#{1,6}(?:[ \t]|$)|[=-]+[ \t]*$|~~|\x60{3}`;
const SPECIAL = new RegExp(
  String.raw`(?<=^[ \t]{0,8})(\\*)(?=${AT_LINE_START})|(?<!\\)(\\*)(?=${ANYWHERE}|${OUTSIDE_CODE})`,
  "gim",
);
const IN_CODE = new RegExp(String.raw`(?<!\\)(\\*)(?=${ANYWHERE})`, "gi");
const CODE_SPAN = /(?<![\\`])`[^`\r\n]+`(?!`)/g;
// Readers take odd spaces for plain ones, and the replacement character for bytes that don't decode.
const NEEDS_REFERENCE = /&(?=#\d{2,7};)|[\u00a0\u2028\u2029\ufffd]/g;
const REFERENCE = /&#(\d{2,7});/g;

/** Makes a user's text safe to place in a Markdown file. `unescapeMarkdown` gives it back exactly. */
export function escapeMarkdown(text: string): string {
  const referenced = text.replace(NEEDS_REFERENCE, (char) => `&#${char.charCodeAt(0)};`);
  return rewriteBackslashes(referenced, (count) => count * 2 + 1);
}

export function unescapeMarkdown(text: string): string {
  const plain = text.includes("\\") ? rewriteBackslashes(text, (n) => (n % 2 === 1 ? (n - 1) / 2 : n)) : text;
  return plain.replace(REFERENCE, (reference, digits: string) => {
    const code = Number(digits);
    return code === 38 || (code >= 0xa0 && code <= 0x10ffff) ? String.fromCodePoint(code) : reference;
  });
}

function rewriteBackslashes(text: string, recount: (count: number) => number): string {
  const rewrite = (run: string): string => "\\".repeat(recount(run.length));
  const spans = text.match(CODE_SPAN) ?? [];
  // Code spans are emptied while the rest is rewritten, because a backslash inside one would show.
  const outside = text.replace(CODE_SPAN, "`.`").replace(SPECIAL, rewrite);
  let next = 0;
  return outside.replace(CODE_SPAN, () => (spans[next++] ?? "").replace(IN_CODE, rewrite));
}

export function tableRow(cells: readonly string[]): string {
  const safe = cells.map((cell) => escapeMarkdown(cell.replace(/\s+/g, " ")).replace(/(?<!\\)(\\*)\|/g, "$1$1\\|"));
  return `| ${safe.join(" | ")} |`;
}

export function tableHead(cells: readonly string[]): string[] {
  return [tableRow(cells), `|${" --- |".repeat(cells.length)}`];
}

const DELIMITER_CELL = /^:?-+:?$/;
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

/** A header's cells in lower case, without emphasis. */
export function columnNames(cells: readonly string[]): string[] {
  return cells.map((cell) => cell.replace(/[*_`]/g, "").toLowerCase());
}

/** The `|---|---|` under a table's header. */
export function isDelimiterRow(cells: readonly string[]): boolean {
  return cells.every((cell) => DELIMITER_CELL.test(cell));
}

/** The mark of a list item at any depth, or in a quotation. The group is its indentation. */
export const ITEM_MARK = /^([\s>]*)(?:[-*+•]|\d+[.)])\s+/;

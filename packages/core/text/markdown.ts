import MarkdownIt from "markdown-it";
import { bareLines, lineEnding } from "./lines.js";

const parser = new MarkdownIt("commonmark").enable("table").disable("inline");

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
    if (kind === undefined || token.map === null || token.level !== (kind === "item" ? 1 : 0)) continue;
    const [start, reach] = token.map;
    if (start >= lines.length) break;
    if (reach > lines.length + 1) {
      const tag = /^\s*<(script|pre|style|textarea)/i.exec(token.content)?.[1];
      unclosed = { line: start + 1, closer: kind === "code" ? token.markup : tag ? `</${tag}>` : "-->" };
    }
    let end = Math.min(reach, lines.length);
    while (end > start + 1 && lines[end - 1]?.trim() === "") end--;
    const isHeading = kind === "heading";
    const title = isHeading ? (tokens[index + 1]?.content ?? "") : "";
    blocks.push({ kind, start, end, depth: isHeading ? Number(token.tag.slice(1)) : 0, title });
  }
  return { lines, blocks, unclosed };
}

/** The line at which a heading's section ends. */
export function sectionEnd({ lines, blocks }: MarkdownDocument, heading: Block): number {
  const next = blocks.find(
    ({ kind, start, depth }) => kind === "heading" && start > heading.start && depth <= heading.depth,
  );
  return next?.start ?? lines.length;
}

/** Adds lines after a blank one, changing no byte that is already there. */
export function appendBlock(text: string, lines: readonly string[]): string {
  const ending = lineEnding(text);
  const { unclosed, lines: existing } = parseMarkdown(text);
  const lead = [...(/[^\r\n]$/.test(text) ? [""] : []), ...(unclosed ? [unclosed.closer] : [])];
  if (unclosed || existing.at(-1)?.trim()) lead.push("");
  return text + [...lead, ...lines].map((line) => line + ending).join("");
}

// What would stop a user's words being plain words: HTML, images, Darwin's tag, and headings or fences.
const ANYWHERE = String.raw`<!--|\[DARWIN\s*:`;
const OUTSIDE_CODE = String.raw`<[a-z/!?]|!\[`;
const AT_LINE_START = String.raw`#{1,6}(?:[ \t]|$)|[=-]+[ \t]*$|~~~|\x60{3}`;
const SPECIAL = new RegExp(
  String.raw`(?<=^[ \t]{0,8})(\\*)(?=${AT_LINE_START})|(?<!\\)(\\*)(?=${ANYWHERE}|${OUTSIDE_CODE})`,
  "gim",
);
const IN_CODE = new RegExp(String.raw`(?<!\\)(\\*)(?=${ANYWHERE})`, "gi");
const CODE_SPAN = /(?<![\\`])`[^`\r\n]+`(?!`)/g;

/** Makes a user's text safe to place in a Markdown file. `unescapeMarkdown` gives it back exactly. */
export function escapeMarkdown(text: string): string {
  return rewriteBackslashes(text, (count) => count * 2 + 1);
}

export function unescapeMarkdown(text: string): string {
  return rewriteBackslashes(text, (count) => (count % 2 === 1 ? (count - 1) / 2 : count));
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
  const safe = cells.map((cell) => escapeMarkdown(cell.replace(/\s+/g, " ")).replace(/(\\*)\|/g, "$1$1\\|"));
  return `| ${safe.join(" | ")} |`;
}

export function tableHead(cells: readonly string[]): string[] {
  return [tableRow(cells), `|${" --- |".repeat(cells.length)}`];
}

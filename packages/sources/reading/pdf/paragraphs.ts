import { HEADING } from "../../content/content.js";

export interface Line {
  text: string;
  /** From the foot of the page. */
  y: number;
  size: number;
}

const HEADING_SCALE = 1.15;
const LONGEST_HEADING = 150;
const PARAGRAPH_GAP_SCALE = 1.15;
/** In font sizes. Text with a wider step than double spacing is lines that stand alone. */
const WIDEST_LEADING = 2.4;
const BULLET = /^[•◦▪●]\s*/;
const SENTENCE_END = /[.!?:。]["”')]?$/;

/** A PDF holds only placed lines, so paragraphs are told by gaps and font sizes. */
export function paragraphsFrom(pages: readonly Line[][]): string[] {
  const lines = withoutMargins(pages);
  const bodySize = commonest(lines.map(({ size, text }) => [size, text.length]));
  const steps = lines.map((line, at) => ((lines[at - 1]?.y ?? line.y) - line.y) / line.size);
  const leading = commonest(steps.filter((step) => step >= 0.9 && step <= WIDEST_LEADING).map((step) => [step, 1]));
  const words = new Set(lines.flatMap(({ text }) => text.toLowerCase().match(/\p{L}+(?:-\p{L}+)*/gu) ?? []));
  const blocks: { parts: string[]; size: number }[] = [];
  for (const [at, { text, size }] of lines.entries()) {
    const [block, step = 0, before = ""] = [blocks.at(-1), steps[at], lines[at - 1]?.text];
    // A step upward starts a column or a page.
    const isApart = step <= 0 ? SENTENCE_END.test(before) : step > Math.max(leading, 1.2) * PARAGRAPH_GAP_SCALE;
    if (!block || isApart || BULLET.test(text) || Math.abs(size - block.size) > 1)
      blocks.push({ parts: [text.replace(BULLET, "")], size });
    else block.parts.push(beforeNextLine(block.parts.pop() ?? "", text, words), text);
  }
  return blocks.map(({ parts, size }) => {
    const text = parts.join("");
    return size >= bodySize * HEADING_SCALE && text.length <= LONGEST_HEADING ? HEADING + text : text;
  });
}

/** A hyphen at the end of a line stays if the document spells the word with one elsewhere. */
function beforeNextLine(line: string, next: string, words: ReadonlySet<string>): string {
  if (line.endsWith("\u00ad")) return line;
  const head = /([\p{L}\d]+)[-‐]$/u.exec(line.slice(-60))?.[1];
  if (head === undefined) return `${line} `;
  const tail = /^\p{Ll}+/u.exec(next)?.[0];
  return !tail || /\d/.test(head) || words.has(`${head}-${tail}`.toLowerCase()) ? line : line.slice(0, -1);
}

/** Page numbers and running heads would land in the middle of a sentence that crosses a page. */
function withoutMargins(pages: readonly Line[][]): Line[] {
  const edges = pages.flatMap((lines, page) =>
    [...new Set([lines[0], lines.at(-1)])].flatMap((line) => (line ? [{ line, key: marginKey(line, page) }] : [])),
  );
  const margins = new Set(
    edges.filter(({ key }) => edges.filter((other) => other.key === key).length >= 3).map(({ line }) => line),
  );
  return pages.flat().filter((line) => !margins.has(line));
}

/** The same on each page for a line that is repeated, or differs only by a number that counts the pages. */
function marginKey({ text, y }: Line, page: number): string {
  const counted = text.slice(0, 200).replace(/^\d+\b|(?<=page )\d+|(?<!of )\b\d+$/gi, (n) => `${Number(n) - page}`);
  return `${Math.round(y)} ${counted}`;
}

function commonest(weighted: readonly (readonly [value: number, weight: number])[]): number {
  const totals = new Map<string, number>();
  for (const [value, weight] of weighted) totals.set(value.toFixed(1), (totals.get(value.toFixed(1)) ?? 0) + weight);
  return Number([...totals].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0);
}

import { type Block, ITEM_MARK, type MarkdownDocument, oneLine } from "#core/text";

/** A title or a statement, as a reader would take it whatever its markup. Lines count from 0; `end` is exclusive. */
export interface Passage {
  kind: "title" | "statement" | "divider";
  start: number;
  end: number;
  /** As written, on one line. */
  text: string;
  /** Without list marks, heading marks or emphasis. */
  words: string;
  /** A title ends the sections of its own rank and higher. Headings are 1 to 6, and their stand-ins come after. */
  rank: number;
  /** How far a list item is indented. Null for anything else. */
  indent: number | null;
  /** Set in from the margin, and so part of the list item above. */
  indented: boolean;
  /** In a code block or a comment. */
  inert: boolean;
}

export const RANK = { lastHeading: 6, bare: 7, stressedLeadIn: 8, leadIn: 9 } as const;

const COMMENT = /(?<![\\`])<!--[\s\S]*?(?:-->|$)/g;
const BOLD = /^[^\p{L}*_]*(\*\*|__)(?:(?!\1).)+\1[^\p{L}]*$/u;
const OPEN_ENDED = /(?:[,，]|\b(?:the|an?|to|of|or|and|any|your|not|never|without|before))$/i;
/** A line this long that stops in mid-sentence was probably wrapped. */
const WRAP_WIDTH = 60;
const MAX_TITLE_LENGTH = 80;
const MAX_BARE_TITLE_WORDS = 4;

/** Markdown runs lines together into paragraphs, but many skills give each title or rule a plain line of its own. */
export function passagesOf({ lines, blocks }: MarkdownDocument): Passage[] {
  const commented = commentedLines(lines, blocks);
  const passages: Passage[] = [];
  for (const block of blocks) {
    const isWhole = block.kind === "heading" || block.kind === "rule";
    for (let start = block.start; start < (isWhole ? block.start + 1 : block.end); start++) {
      const line = lines[start] ?? "";
      if (!/[^\s>]/.test(line)) continue;
      const inert = block.kind === "code" || commented.has(start);
      const passage = isWhole ? wholeBlock(block, line, inert) : readLine(line, start, inert);
      const last = passages.at(-1);
      if (last?.end === start && start > block.start && block.kind !== "table" && continues(last, passage)) {
        Object.assign(last, {
          kind: "statement",
          end: passage.end,
          text: `${last.text} ${passage.text}`,
          words: `${last.words} ${passage.words}`,
        });
      } else passages.push(passage);
    }
  }
  return passages;
}

/** Whether a line could be a title though nothing marks it as one, as a bare "Boundaries" is. */
export function isBareTitle({ kind, words, indent, inert }: Passage): boolean {
  const isShort = words.length <= MAX_TITLE_LENGTH / 2 && words.split(" ").length <= MAX_BARE_TITLE_WORDS;
  return kind === "statement" && indent === null && !inert && isShort && !/[.。!！?？:：|]|^\p{Ll}/u.test(words);
}

function wholeBlock({ kind, start, end, depth, title }: Block, line: string, inert: boolean): Passage {
  const shape =
    kind === "heading" ? { kind: "title" as const, rank: depth } : { kind: "divider" as const, rank: RANK.bare };
  return { ...shape, start, end, text: oneLine(line), words: plainWords(title), indent: null, indented: false, inert };
}

function readLine(line: string, start: number, inert: boolean): Passage {
  const indent = ITEM_MARK.exec(line)?.[1]?.length ?? null;
  const content = line
    .replace(ITEM_MARK, "")
    .replace(/^[\s>]+/, "")
    .trimEnd();
  const words = plainWords(content);
  const rank = inert ? 0 : titleRank(content, words, indent !== null);
  const place = { start, end: start + 1, indent, indented: /^\s\s|^\t/.test(line) };
  return { kind: rank ? "title" : "statement", ...place, text: oneLine(line), words, rank, inert };
}

/** 0 for a line that isn't marked as a title. */
function titleRank(content: string, words: string, isItem: boolean): number {
  if (words.length > MAX_TITLE_LENGTH || /[.。!！|]$/.test(words)) return 0;
  // A heading inside a quotation or an HTML block, or one that lacks its space.
  if (/^#{2,6}[^#]/.test(content)) return RANK.bare;
  const isCapitals = /\p{Lu}{4}/u.test(words) && !/[\p{Ll}\p{Lo}]/u.test(words);
  const isStressed = isCapitals || BOLD.test(content);
  if (/[:：]$/.test(words)) return isStressed && !isItem ? RANK.stressedLeadIn : RANK.leadIn;
  if (!isStressed) return 0;
  return isItem ? RANK.leadIn : RANK.bare;
}

function continues(last: Passage, next: Passage): boolean {
  if (last.kind !== "statement" || next.indent !== null || last.inert !== next.inert) return false;
  if (/^<\/?[\w-]+[^<>]*>$/.test(last.text) || /^<\/?[\w-]+[^<>]*>$/.test(next.text)) return false;
  if (/^\p{Ll}/u.test(next.words) && !next.inert) return true;
  if (next.kind === "title") return false;
  return (
    OPEN_ENDED.test(last.words) || (last.text.length >= WRAP_WIDTH && /\p{L}$/u.test(last.words) && !isBareTitle(next))
  );
}

function plainWords(text: string): string {
  return oneLine(
    text
      .normalize("NFKC")
      .replaceAll("’", "'")
      .replace(/^#+|\*+|__|`/g, ""),
  );
}

/** A comment can open in mid-line, where the block parser doesn't look. */
function commentedLines(lines: readonly string[], blocks: readonly Block[]): Set<number> {
  const prose: string[] = lines.map(() => "");
  for (const { kind, start, end } of blocks)
    for (let line = start; line < end && kind !== "code"; line++) prose[line] = lines[line] ?? "";
  const marked = prose.join("\n").replace(COMMENT, (comment) => comment.replace(/[^\n]+/g, "\0"));
  return new Set(marked.split("\n").flatMap((line, index) => (/^\s*\0[\s\0]*$/.test(line) ? [index] : [])));
}

import { type Block, ITEM_MARK, type MarkdownDocument, oneLine } from "#core/text";
import { RESTRICTION, SAFETY_TITLE } from "./safety-words.js";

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
function isBareTitle({ kind, words, indent, inert }: Passage): boolean {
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

/** A passage with everything that it stands under: titles, tags and the list items that it is nested in. */
export interface Placed extends Passage {
  /** Outermost first. */
  parents: Placed[];
}

const OPENING_TAG = /^<([a-z][\w-]*)(?:\s[^<>]*)?>$/i;
const CLOSING_TAG = /<\/[\w-]+>$/;
/** Each passage lists all that it stands under, so tags nested deeper than this are plain text. */
const MAX_OPEN_TAGS = 100;

/** Works out how far each title reaches. When in doubt it reaches further, which protects more. */
export function outlineOf(passages: readonly Passage[]): Placed[] {
  const placed: Placed[] = [];
  let tags: { tag: Placed; closer: string; outside: Placed[] }[] = [];
  let open: Placed[] = [];
  const lastClosedAt = new Map(passages.map(({ text }, at) => [CLOSING_TAG.exec(text)?.[0], at]));
  for (const [index, original] of passages.entries()) {
    const last = placed.at(-1);
    const passage = standsAsTitle(original, last) ? { ...original, kind: "title" as const, rank: RANK.bare } : original;
    open = open.filter((parent) => !ends(parent, passage, last));
    const closed = tags.findLastIndex(({ closer }) => passage.text.endsWith(closer));
    const current: Placed = {
      ...passage,
      parents: [...tags.flatMap(({ tag, outside }) => [...outside, tag]), ...open],
    };
    placed.push(current);
    const name = passage.inert ? undefined : OPENING_TAG.exec(passage.text)?.[1];
    const closer = `</${name}>`;
    if (closed >= 0) [open, tags] = [tags[closed]?.outside ?? [], tags.slice(0, closed)];
    else if (name && (lastClosedAt.get(closer) ?? 0) > index && tags.length < MAX_OPEN_TAGS) {
      Object.assign(current, { kind: "title", rank: RANK.bare, words: name.replace(/[_-]/g, " ") });
      tags.push({ tag: current, closer, outside: open });
      open = [];
    } else if (passage.kind === "title" || passage.indent !== null) open.push(current);
  }
  return placed;
}

/** A bare line is a title if it names safety, or if it opens a paragraph with every word capitalised. */
function standsAsTitle(passage: Passage, last: Passage | undefined): boolean {
  if (!isBareTitle(passage)) return false;
  const words = passage.words.replace(/^\P{L}+/u, "");
  // "Never guess" is a rule, where "Never do" is a title.
  if (SAFETY_TITLE.test(words)) return !RESTRICTION.test(words) || /^\S{1,8}(?: do)?$|^ask first$/i.test(words);
  const opensParagraph = last === undefined || (last.end < passage.start && last.kind !== "title");
  return (opensParagraph && words.split(" ").every((word) => /^\p{Lu}/u.test(word))) || /^always(?: do)?$/i.test(words);
}

function ends(parent: Passage, next: Passage, last: Placed | undefined): boolean {
  const followsGap = last !== undefined && last.end < next.start;
  const isFlush = next.indent === null && !next.indented;
  if (parent.indent !== null) return next.indent === null ? isFlush : next.indent <= parent.indent;
  if (next.kind !== "statement" && isFlush) {
    // A stressed prohibition is one more rule, not the start of another section.
    const isRule = next.rank === RANK.bare && next.kind === "title" && RESTRICTION.test(next.words);
    return next.rank <= parent.rank && !isRule;
  }
  const wasInList = last !== undefined && (last.indent !== null || last.indented);
  return parent.rank > RANK.bare && wasInList && followsGap && isFlush;
}

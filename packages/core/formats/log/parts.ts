import type { Block } from "#core/text";
import { takeLeadingDate } from "./headline.js";
import {
  type Label,
  type LabelledLine,
  readLabelledLine,
  tellsError,
  tellsFix,
  tellsLesson,
  tellsStory,
} from "./labels.js";
import { takesSides } from "./stance.js";

/** A stretch of a section. A `line` stands for itself: it is a table's row, or opens with a date. */
export interface Part {
  kind: "item" | "prose" | "line" | "code" | "break";
  label: Label | null;
  /** Without the list mark, and without a label that Darwin knows. */
  lines: string[];
  start: number;
  end: number;
}

export type Field = Part & { label: Label };

export const LIST_MARK = /^ {0,3}(?:[-*+]|\d{1,9}[.)])(?:[ \t]{1,4}|$)/;

export const isField = (part: Part): part is Field => part.label !== null;
export const textOf = (part: Part): string => part.lines.join("\n").trim();

/** Whether labels say that these parts are an entry. One near miss doesn't: "Error handling:" may be a topic. */
export function isLabelled(parts: readonly Part[]): boolean {
  const labels = parts.filter(isField).map(({ label }) => label);
  return (
    labels.some((label) => label.exact && tellsLesson(label)) ||
    (labels.some(tellsError) && labels.some(tellsFix) && labels.length <= 4)
  );
}

/** Cuts blocks at each label, list item and paragraph. A labelled part keeps what belongs to it. */
export function partsOf(lines: readonly string[], blocks: readonly Block[]): Part[] {
  const parts = cut(lines, blocks, true);
  const hasNearMiss = parts.some(({ label }) => label !== null && !label.exact);
  return hasNearMiss && !isLabelled(parts) ? cut(lines, blocks, false) : parts;
}

function cut(lines: readonly string[], blocks: readonly Block[], nearMisses: boolean): Part[] {
  const parts: Part[] = [];
  for (const block of blocks) {
    for (let index = block.start; index < block.end; index++) {
      const written = lines[index] ?? "";
      const current = parts.at(-1);
      const isFirst = index === block.start;
      const opensItem = isFirst && block.kind === "item";
      const line = opensItem ? written.replace(LIST_MARK, "") : written;
      const open = (kind: Part["kind"], text: string, label: Label | null = null): void => {
        parts.push({ kind, label, lines: [text], start: index, end: index + 1 });
      };
      const isNested = block.kind === "code" || (block.kind === "item" && !opensItem && /^(?: {2}|\t|$)/.test(line));
      const found = isNested ? null : readLabelledLine(line.trimStart());
      const continues = current !== undefined && (!isFirst || takesBlock(current, block));
      if (block.kind === "rule") open("break", "");
      else if (found && opensField(found, opensItem, continues ? current : undefined)) {
        const isKnown = found.label.exact || (nearMisses && found.label.role !== "unknown");
        open(opensItem ? "item" : "prose", isKnown ? found.rest : line, isKnown ? found.label : null);
      } else if (!isNested && !opensItem && standsAlone(line, block, continues ? current : undefined))
        open("line", line);
      // To Markdown, "Never:" right under a bullet is that bullet's last word.
      else if (!isFirst && !isNested && !current?.label && index === block.end - 1 && takesSides(line))
        open("prose", line);
      else if (current && continues) {
        if (isFirst && current.end < index) current.lines.push("");
        current.lines.push(
          current.kind === "item" && block.kind === "item" ? written.replace(/^(?: {1,2}|\t)/, "") : written,
        );
        current.end = index + 1;
      } else open(opensItem ? "item" : block.kind === "code" ? "code" : "prose", line);
    }
  }
  return parts;
}

/** Whether the part goes on into the next block. A list item ends with itself, unless it announces what follows. */
function takesBlock(part: Part, block: Block): boolean {
  if (part.label === null || !tellsStory(part.label)) return false;
  if (part.kind === "prose") return true;
  return block.kind !== "item" && /^$|[:：]$/.test(part.lines.at(-1)?.trim() ?? "");
}

function opensField({ label, bold }: LabelledLine, opensItem: boolean, inside: Part | undefined): boolean {
  if (!inside?.label) return bold || label.exact || (opensItem && label.role !== "unknown");
  // An error's own message often starts with "Error:".
  if (!bold && tellsError(label) && tellsError(inside.label) && inside.lines.length === 1 && textOf(inside) === "")
    return false;
  return opensItem ? label.exact && tellsLesson(label) : bold || label.exact;
}

function standsAlone(line: string, block: Block, inside: Part | undefined): boolean {
  if (block.kind === "table" || line.startsWith("|")) return !(inside?.label && inside.kind === "prose");
  // A wrapped sentence may start a line with a date, but has no separator after it.
  return /^\W{0,3}\d[^\n]{5,30}?(?:\]|\*\*|[:：|]| [—–-] )/.test(line) && Boolean(takeLeadingDate(line)?.date);
}

/** The fields that are indented under a list item, and the lines before them. */
export function nestedFields(item: Part): { lead: string; fields: Part[] } {
  const lead: Part = { ...item, lines: item.lines.slice(0, 1) };
  const fields: Part[] = [];
  let inFence = false;
  for (const line of item.lines.slice(1)) {
    const bare = line.trimStart();
    if (bare.startsWith("```")) inFence = !inFence;
    const found = inFence ? null : readLabelledLine(bare.replace(LIST_MARK, ""));
    if (found?.label.exact) fields.push({ ...item, label: found.label, lines: [found.rest] });
    else (fields.at(-1) ?? lead).lines.push(line);
  }
  return { lead: textOf(lead), fields };
}

import type { Problem } from "#core/base";
import { type Block, bareLines, parseMarkdown } from "#core/text";

const CONFLICT_MARK = /^(?:(?:<{7}|>{7}|\|{7})(?: .*)?|={7} ?)$/;
const ANY_CONFLICT_MARK = new RegExp(CONFLICT_MARK, "m");

/** Blanks git's conflict markers and the common ancestor, which leaves both sides. No line is added or removed. */
export function withoutConflicts(text: string): { text: string; warnings: Problem[] } {
  if (!ANY_CONFLICT_MARK.test(text)) return { text, warnings: [] };
  const lines = bareLines(text);
  const kinds = new Array<Block["kind"]>(lines.length);
  for (const { kind, start, end } of parseMarkdown(text).blocks) kinds.fill(kind, start, end);
  const warnings: Problem[] = [];
  let isOpen = false;
  let ancestor: number | null = null;
  for (const [index, line] of lines.entries()) {
    if (!CONFLICT_MARK.test(line)) continue;
    const [mark] = line;
    if (!isOpen) {
      // A fence may quote a conflict, and equals signs may underline a heading.
      if (kinds[index] === "code" || (mark === "=" && kinds[index] === "heading")) continue;
      warnings.push({ line: index + 1, message: "this git conflict is not resolved, so both sides were read." });
    }
    // Blanking one end of a fence or comment would turn the rest of the file inside out.
    const isEnclosed = kinds[index] === "code" || kinds[index] === "html";
    lines.fill("", mark === "=" && !isEnclosed ? (ancestor ?? index) : index, index + 1);
    ancestor = mark === "|" && !isEnclosed ? index : null;
    isOpen = mark !== ">";
  }
  return { text: `${lines.join("\n")}\n`, warnings };
}

/** Where a text has git's conflict markers, as words that follow its path. */
export function markersIn(text: string): string | undefined {
  const [conflict] = withoutConflicts(text).warnings;
  return conflict && `has git's conflict markers, from line ${conflict.line}`;
}

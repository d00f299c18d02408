import type { Problem } from "#core/base";
import { appendBlock, type Block, parseMarkdown } from "#core/text";
import { asRead } from "./cleanup.js";
import { RULES_HEADING } from "./context.js";
import { readLabelledLine } from "./labels.js";
import { MARKER, type Marker, readMarker } from "./marker.js";

/** A heading with the blocks right under it. What comes before the first heading has depth 0. */
export interface Section {
  heading: string;
  depth: number;
  start: number;
  blocks: Block[];
  children: Section[];
  marker: Marker | null;
}

export interface Outline {
  lines: string[];
  sections: Section[];
  warnings: Problem[];
}

/** `ownLines` says what Darwin's markers mark in this log: whole entries, or single rules, which are left out here. */
export function outlineOf(written: string, ownLines: "entries" | "rules"): Outline {
  const { text, from, warnings } = asRead(written);
  const parsed = parseMarkdown(text, from);
  const { unclosed } = parsed;
  // Darwin closes such a block before it appends, and the entries must read the same then.
  const { lines, blocks } = unclosed ? parseMarkdown(appendBlock(text, [], { text, from }), from) : parsed;
  let section: Section = { heading: "", depth: 0, start: 0, blocks: [], children: [], marker: null };
  const flat = [section];
  for (const block of blocks) {
    const { kind, start, end, depth, title } = block;
    if (kind === "heading" && !isUnderlinedText(block)) {
      section = { heading: title, depth, start, blocks: [], children: [], marker: readMarker(title) };
      flat.push(section);
    } else if (kind === "heading") {
      section.blocks.push({ ...block, kind: "text", end: end - 1 }, { ...block, kind: "rule", start: end - 1 });
    } else if (kind === "html") {
      if (ownLines === "entries" && section.depth > 0)
        section.marker ??= readMarker(lines.slice(start, end).join("\n"));
    } else if (ownLines === "entries" || !lines.slice(start, end).some((line) => MARKER.test(line))) {
      section.blocks.push(block);
      if (kind === "code" && start + 1 !== unclosed?.line) warnings.push(...swallowedEntry(lines, block));
    }
  }
  if (unclosed) {
    warnings.push({
      line: unclosed.line,
      message: `this block is never closed with ${unclosed.closer}, so nothing after it is read.`,
    });
  }
  return { lines, sections: nest(flat), warnings };
}

/** An entry's last line with `---` right under it is a heading to Markdown, and text to its writer. */
function isUnderlinedText({ start, end, title }: Block): boolean {
  if (end - start === 1) return false;
  const labelled = readLabelledLine(title);
  return end - start > 2 || /[.。|]$/.test(title) || (labelled !== null && (labelled.bold || labelled.label.exact));
}

/** A fence inside a fence makes the later ones pair up wrongly, so that real entries become code. */
function swallowedEntry(lines: readonly string[], { start, end }: Block): Problem[] {
  if (lines[start]?.trim() !== "```") return [];
  const inside = lines.slice(start + 1, end - 1);
  const heading = inside.findIndex((line) => /^#{2,3} \[?(?:[A-Z]{3}-)?20\d\d-?\d\d-?\d\d/.test(line));
  if (heading < 0 || (heading === 0 && !inside.some((line) => /^```\w/.test(line)))) return [];
  return [
    {
      line: start + heading + 2,
      message: `this entry was not read: it is inside the code fence that line ${start + 1} opens.`,
    },
  ];
}

/** Darwin's entries and rules go at the end of any file, so they belong to no heading above them. */
function nest(flat: readonly Section[]): Section[] {
  const roots: Section[] = [];
  let open: Section[] = [];
  for (const section of flat) {
    open =
      section.marker || section.heading === RULES_HEADING
        ? []
        : open.filter(({ depth }) => depth > 0 && depth < section.depth);
    (open.at(-1)?.children ?? roots).push(section);
    open.push(section);
  }
  return roots;
}

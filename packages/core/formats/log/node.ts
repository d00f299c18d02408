import { type Headline, readHeadline } from "./headline.js";
import { labelOf, readLabelledLine, tellsLesson, tellsStory } from "./labels.js";
import type { Section } from "./outline.js";
import { type Part, partsOf } from "./parts.js";

/** A heading is judged by this many of those under it, of which a title may have thousands. */
const SUBHEADINGS = 40;

/** A section with its heading read and its text cut into parts. */
export interface Node extends Omit<Section, "children"> {
  headline: Headline;
  parts: Part[];
  children: Node[];
}

export function nodeOf(section: Section, lines: readonly string[]): Node {
  const children = section.children.slice(0, SUBHEADINGS).map((child) => nodeOf(child, lines));
  return { ...section, headline: readHeadline(section.heading), parts: partsOf(lines, section.blocks), children };
}

/** A subheading such as "Fix" or "Fix: retry once", as a field with no text yet. */
export function headingField({ headline, start }: Node): Part | null {
  const inline = readLabelledLine(headline.title);
  const label = inline?.label ?? labelOf(headline.title);
  return label.role === "unknown" ? null : { kind: "prose", label, lines: [inline?.rest ?? ""], start, end: start + 1 };
}

/** Under a subheading that names a field, only a bold label outside a list starts another. */
export function fieldsUnder(node: Node, lines: readonly string[]): Part[] {
  const named = headingField(node);
  const below = node.children.flatMap((child) => fieldsUnder(child, lines));
  const heading: Part = named ?? {
    kind: "prose",
    label: null,
    lines: [node.headline.title],
    start: node.start,
    end: node.start + 1,
  };
  if (!heading.label || !(tellsStory(heading.label) || heading.label.role === "date"))
    return [heading, ...node.parts, ...below];
  const next = node.parts.findIndex(
    (part) =>
      part.kind === "break" ||
      (part.kind === "prose" &&
        part.label?.exact &&
        tellsLesson(part.label) &&
        part !== node.parts[0] &&
        lines[part.start]?.startsWith("**")),
  );
  const own = next < 0 ? node.parts : node.parts.slice(0, next);
  const end = own.at(-1)?.end ?? heading.end;
  const text = [...heading.lines, ...lines.slice(own[0]?.start ?? end, end)];
  return [{ ...heading, lines: text, end }, ...node.parts.slice(own.length), ...below];
}

// Classifies a heading as an entry, a field of one, a group of entries or a side section.

import type { FoundDate } from "#core/text";
import { type Context, isDoOrDont, isRetiredTitle, stanceOf } from "./context.js";
import { type Headline, readHeadline } from "./headline.js";
import { isContentLabel, isErrorOrFix, labelOf, readLabelledLine } from "./labels.js";
import type { Section } from "./outline.js";
import {
  boldLead,
  hasErrorAndFix,
  isAside,
  isDated,
  isField,
  isLabelled,
  labelsOf,
  nestedFields,
  type Part,
  partsOf,
  showsTemplate,
  splitAtRepeatedLabels,
  textOf,
} from "./parts.js";
import {
  endsInColon,
  exactly,
  isCollectionTitle,
  isGuideTitle,
  isInstruction,
  isSessionTitle,
  startsWithSlot,
  wordCount,
  wordsOnly,
} from "./phrases.js";
import { lessonColumns } from "./tables.js";

/** Only this many subheadings are used to classify a heading. A file's title may have thousands. */
const MAX_SUBHEADINGS = 40;

/** A section with its heading parsed and its text cut into parts. */
export interface ParsedSection extends Omit<Section, "children"> {
  headline: Headline;
  parts: Part[];
  children: ParsedSection[];
}

export function parseSection(section: Section, lines: readonly string[]): ParsedSection {
  const children = section.children.slice(0, MAX_SUBHEADINGS).map((child) => parseSection(child, lines));
  return { ...section, headline: readHeadline(section.heading), parts: partsOf(lines, section.blocks), children };
}

/** A subheading such as "Fix" or "Fix: retry once", as a field with no text yet. */
function headingField({ headline, start }: ParsedSection): Part | null {
  const inline = readLabelledLine(headline.title);
  const label = inline?.label ?? labelOf(headline.title);
  return label.role === "unknown" ? null : { kind: "prose", label, lines: [inline?.rest ?? ""], start, end: start + 1 };
}

/** Under a subheading that names a field, only a bold label outside a list starts another. */
export function fieldsUnder(node: ParsedSection, lines: readonly string[]): Part[] {
  const named = headingField(node);
  const below = node.children.flatMap((child) => fieldsUnder(child, lines));
  const heading: Part = named ?? {
    kind: "prose",
    label: null,
    lines: [node.headline.title],
    start: node.start,
    end: node.start + 1,
  };
  if (!heading.label || !(isContentLabel(heading.label) || heading.label.role === "date"))
    return [heading, ...node.parts, ...below];
  const next = node.parts.findIndex(
    (part) =>
      part.kind === "break" ||
      (part.kind === "prose" &&
        part.label?.exact &&
        isErrorOrFix(part.label) &&
        part !== node.parts[0] &&
        lines[part.start]?.startsWith("**")),
  );
  const own = next < 0 ? node.parts : node.parts.slice(0, next);
  const end = own.at(-1)?.end ?? heading.end;
  const text = [...heading.lines, ...lines.slice(own[0]?.start ?? end, end)];
  return [{ ...heading, lines: text, end }, ...node.parts.slice(own.length), ...below];
}

/**
 * A side section is not meant for entries. A `guide` is about the log, `tasks` and `other` are about something else,
 * and an `unsure` one has a title that could name a guide or a topic.
 */
export type Side = "guide" | "unsure" | "tasks" | "other";

const TASKS =
  exactly(`to ?dos?(?: list)?, (?:open |pending )?(?:tasks|action items), backlog, roadmap, next steps, follow ups?, open questions,
  ideas, wish ?list, aufgaben, à faire, tareas, tarefas, задачи, 待办(?:事项)?, 待辦(?:事項)?, 할 일`);
const OTHER =
  exactly(`(?:key |team |emergency )?contacts?(?: info| information| details| list)?, team(?: members)?, about (?:us|the project|this project), people, owners, maintainers, authors, contributors,
  on call(?: rota| rotation| schedule)?, (?:project )?(?:background|context), (?:project|revision|version) history, changelog, licen[cs]e, credits,
  acknowledge?ments, glossary, (?:useful |related |external |quick )?(?:links|references|resources)(?: (?:and )?(?:links|references|resources))?,
  see also, further reading, related(?: docs| documents| files)?, kontakte?, hintergrund, liens, références, contactos?, contatos?,
  enlaces, refer[eê]ncias, контакты, ссылки, 联系人, 联系方式, 背景, 参考(?:资料|資料|链接)?, 相关链接, 連絡先, リンク, 연락처, 참고(?: 자료)?`);
const UNSURE =
  exactly(`formats?, schemas?, templates, status(?:es)?, summary, overview, usage, instructions, purpose, introduction, about, index,
  contents, categories, statistics, stats, formato, формат, 格式, 说明, 형식`);
function sideOfTitle(title: string): Side | null {
  const words = wordsOnly(title);
  if (TASKS.test(words)) return "tasks";
  if (OTHER.test(words)) return "other";
  if (!isGuideTitle(title) && !/^(?:example|template|format|status) ?:/i.test(title)) return null;
  return UNSURE.test(words) || /^status ?:/i.test(title) ? "unsure" : "guide";
}

/** A heading of this many words is a sentence. A shorter one names a topic. */
const SENTENCE = 5;

/** Where a heading stands in the log. */
export interface Position {
  date: FoundDate | null;
  /** Set if the parent heading is a side section. */
  inSide: Side | null;
  context: Context;
  /** What the previous heading at this level was. */
  before: HeadingKind;
}

export type HeadingKind = "entry" | "group" | null;

export function sideSection({ heading, headline, marker, parts }: ParsedSection, isTitle: boolean): Side | null {
  if (marker || headline.date?.day) return null;
  if (startsWithSlot(heading)) return "guide";
  if (isTitle || isIdentified(headline)) return null;
  const [first, second] = parts;
  const template = first?.kind === "prose" && !isField(first) && endsInColon(textOf(first)) ? second : first;
  if (template?.kind === "code" && showsTemplate(template) && parts.at(-1) === template) return "guide";
  return sideOfTitle(headline.title);
}

/** One event's title, such as "2026-03-31: A retry that did not work". It sets no context for its text. */
export function isEventTitle({ id, date, title }: Headline): boolean {
  const said = stanceOf(title);
  return id !== null || (date !== null && said?.stance.kind === "ban" && said.rest !== "");
}

function isIdentified({ id, skills }: Headline): boolean {
  return id !== null || skills.length > 0;
}

/** Whether a heading is one entry, as opposed to a title, a day or a topic over several. */
export function isEntry(node: ParsedSection, isTitle: boolean, position: Position, byDay: boolean): boolean {
  const { headline, parts, children } = node;
  const { title, date } = headline;
  if (node.depth === 0) return false;
  if (node.marker || headline.skills.length > 0) return true;
  const isGroupName =
    headline.id === null &&
    (title === "" ||
      (date ? isSessionTitle(title) || (isCollectionTitle(title) && wordCount(title) <= 3) : isCollectionTitle(title)));
  const fieldHeadings = headingFields(children).filter(({ label }) => label?.exact);
  const isNamed = headline.id !== null || (date !== null && !isGroupName);
  if (isTitle && !isNamed)
    return (
      !isGroupName &&
      (hasErrorAndFix(fieldHeadings) || (hasErrorAndFix(parts) && splitAtRepeatedLabels(parts).length === 1))
    );
  if (hasErrorAndFix(fieldHeadings) || ((date !== null || isNamed) && labelsOf(fieldHeadings).some(isErrorOrFix)))
    return true;
  if (position.inSide && !isNamed) return hasErrorAndFix(parts) && wordCount(title) > 2;
  // "Never do these things" reads like an instruction, but it is the list below that says what.
  const isListName = stanceOf(title)?.stance.kind === "ban" || isRetiredTitle(title);
  const isOverList = children.length > 0 || parts.some(({ kind }) => kind === "item");
  if (isListName && isOverList && !isEventTitle(headline) && !hasErrorAndFix(parts) && !(byDay && date)) return false;
  if (isLabelled(parts))
    return isGroupName ? isSingleEntry(parts) : isNamed || isSingleEntry(parts) || wordCount(title) >= SENTENCE;
  if (children.length > 0) {
    const apart = children.filter((child) => isOwnEntry(child) || (!byDay && isSentenceTitle(child.headline))).length;
    const isWhole = isNamed || (byDay && date !== null) || (isInstruction(title) && parts.length > 0);
    return isWhole && !isTitle && apart * 2 < children.length;
  }
  if (byDay && date !== null) return true;
  const content = parts.filter(
    (part) => part.kind !== "break" && !(part.kind === "prose" && part.label === null && isAside(part)),
  );
  if (content.some(lessonColumns) || isListOfEntries(content)) return false;
  if (content.length === 0) return !isGroupName && (isNamed || isInstruction(title));
  if (isGroupName) return date !== null && content.every(({ kind }) => kind === "prose" || kind === "code");
  const isList =
    content[0]?.kind === "item" ||
    content.every(({ kind }) => kind === "line") ||
    isIntroducedList(content) ||
    isDoOrDont(content[0]?.lines[0] ?? "");
  if (isNamed || !isList || isInstruction(title)) return true;
  // A few words over a list could be a topic or a lesson, and a writer keeps to one habit.
  return wordCount(title) > 2 && position.before ? position.before === "entry" : isSentenceTitle(headline);
}

function isSentenceTitle({ title }: Headline): boolean {
  return (
    isInstruction(title) ||
    (wordCount(title.replace(/\([^()]*\)/g, "")) >= SENTENCE && !isCollectionTitle(title) && !/ [&/] /.test(title))
  );
}

const headingFields = (nodes: readonly ParsedSection[]): Part[] => nodes.flatMap((node) => headingField(node) ?? []);

/** Whether labelled parts are one entry, as opposed to a list of entries of which some have labels. */
function isSingleEntry(parts: readonly Part[]): boolean {
  const fields = parts.filter(isField);
  const plain = parts.filter(
    (part) => !isField(part) && (part.kind === "item" || part.kind === "line" || isBoldTitle(part)),
  );
  const isRuleList = fields.length > 1 && fields.every(({ label }) => label.role === fields[0]?.label.role);
  const isNested = fields.some((field) => field.kind === "item" && isLabelled(nestedFields(field).fields));
  if (isRuleList || isNested || splitAtRepeatedLabels(parts).length > 1) return false;
  return fields.some(({ kind }) => kind === "prose") || plain.length <= fields.length + 1;
}

function isBoldTitle(part: Part): boolean {
  return wordCount(boldLead(part) ?? "") > 3;
}

/** Items that each have their own date, bold sentence or labels. */
function isListOfEntries(content: readonly Part[]): boolean {
  const listed = content.filter(({ kind }) => kind !== "code");
  const isWhole = (part: Part): boolean =>
    isDated(part) || isBoldTitle(part) || hasErrorAndFix(nestedFields(part).fields);
  return listed.length > 1 && listed.slice(0, 2).every(isWhole);
}

function isIntroducedList([intro, ...rest]: readonly Part[]): boolean {
  return (
    intro !== undefined && textOf(intro).length < 100 && rest.length > 1 && rest.every(({ kind }) => kind === "item")
  );
}

/** Whether a subheading is an entry in its own right. */
function isOwnEntry(node: ParsedSection): boolean {
  const { headline, parts, children } = node;
  if (headingField(node)?.label?.exact && headline.id === null && !hasErrorAndFix(parts)) return false;
  const inner = [...parts, ...headingFields(children)];
  return (
    isIdentified(headline) ||
    headline.date !== null ||
    hasErrorAndFix(inner) ||
    (headline.numbered && isLabelled(parts))
  );
}

/** Whether a subheading belongs to the entry above it. */
export function isPartOf(entry: ParsedSection, child: ParsedSection): boolean {
  const isNamedPart = labelOf(child.headline.title).role !== "unknown";
  if (isNamedPart && child.headline.id === null && !hasErrorAndFix(child.parts)) return true;
  // People add entries in their own style below Darwin's entries.
  if (entry.marker) return false;
  return !isOwnEntry(child) && !(isLabelled(entry.parts) && isLabelled(child.parts) && isSentenceTitle(child.headline));
}

import type { FoundDate } from "#core/text";
import { hasErrorAndFix, splitRounds } from "./draft.js";
import { type Frame, isRetiredTitle } from "./frame.js";
import type { Headline } from "./headline.js";
import { labelOf, tellsLesson } from "./labels.js";
import { boldLead, isAside, isDated } from "./lists.js";
import { headingField, type Node } from "./node.js";
import { isField, isLabelled, nestedFields, type Part, textOf } from "./parts.js";
import {
  isCollectionTitle,
  isGuideTitle,
  isInstruction,
  isSessionTitle,
  opensWithBlank,
  wordCount,
} from "./phrases.js";
import { showsForm } from "./samples.js";
import { type Side, sideOf } from "./side-sections.js";
import { stanceOf, takesSides } from "./stance.js";
import { lessonColumns } from "./tables.js";

/** A heading of this many words says something. A shorter one names a topic. */
const SENTENCE = 5;

export interface Place {
  date: FoundDate | null;
  isFirst: boolean;
  /** What the heading above is, if it is no place for entries. */
  inSide: Side | null;
  frame: Frame;
  /** How the heading before this one, at its level, was read. */
  before: Reading;
}

export type Reading = "entry" | "group" | null;

export function sideSection({ heading, headline, marker, parts }: Node, isTitle: boolean): Side | null {
  if (marker || headline.date?.day) return null;
  if (opensWithBlank(heading)) return "guide";
  if (isTitle || isIdentified(headline)) return null;
  const { title } = headline;
  const [first, second] = parts;
  const form = first?.kind === "prose" && !isField(first) && /[:：]\**$/.test(textOf(first)) ? second : first;
  if (form?.kind === "code" && showsForm(form) && parts.at(-1) === form) return "guide";
  return sideOf(title, isGuideTitle(title) || /^(?:example|template|format|status) ?:/i.test(title));
}

/** One event's title, such as "2026-03-31: A retry that did not work". It says nothing of how its text is meant. */
export function isStory({ id, date, title }: Headline): boolean {
  const said = stanceOf(title);
  return id !== null || (date !== null && said?.stance.kind === "ban" && said.rest !== "");
}

function isIdentified({ id, skills }: Headline): boolean {
  return id !== null || skills.length > 0;
}

/** Whether a heading is one entry, as opposed to a title, a day or a topic over several. */
export function isEntry(node: Node, isTitle: boolean, place: Place, byDay: boolean): boolean {
  const { headline, parts, children } = node;
  const { title, date } = headline;
  if (node.depth === 0) return false;
  if (node.marker || headline.skills.length > 0) return true;
  const isGroupName =
    headline.id === null &&
    (title === "" ||
      (date ? isSessionTitle(title) || (isCollectionTitle(title) && wordCount(title) <= 3) : isCollectionTitle(title)));
  const fieldHeadings = children.flatMap((child) => headingField(child) ?? []).filter(({ label }) => label?.exact);
  const isNamed = headline.id !== null || (date !== null && !isGroupName);
  if (isTitle && !isNamed)
    return (
      !isGroupName && (hasErrorAndFix(fieldHeadings) || (hasErrorAndFix(parts) && splitRounds(parts).length === 1))
    );
  if (hasErrorAndFix(fieldHeadings) || ((date !== null || isNamed) && fieldHeadings.some(isBareLessonField)))
    return true;
  if (place.inSide && !isNamed) return hasErrorAndFix(parts) && wordCount(title) > 2;
  // "Never do these things" reads like an instruction, but it is the list below that says what.
  const isListName = stanceOf(title)?.stance.kind === "ban" || isRetiredTitle(title);
  const isOverList = children.length > 0 || parts.some(({ kind }) => kind === "item");
  if (isListName && isOverList && !isStory(headline) && !hasErrorAndFix(parts) && !(byDay && date)) return false;
  if (isLabelled(parts))
    return isGroupName ? isOneStory(parts) : isNamed || isOneStory(parts) || wordCount(title) >= SENTENCE;
  if (children.length > 0) {
    const apart = children.filter((child) => standsApart(child) || (!byDay && saysSomething(child.headline))).length;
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
    takesSides(content[0]?.lines[0] ?? "");
  if (isNamed || !isList || isInstruction(title)) return true;
  // A few words over a list could be a topic or a lesson, and a writer keeps to one habit.
  return wordCount(title) > 2 && place.before ? place.before === "entry" : saysSomething(headline);
}

function saysSomething({ title }: Headline): boolean {
  return (
    isInstruction(title) ||
    (wordCount(title.replace(/\([^()]*\)/g, "")) >= SENTENCE && !isCollectionTitle(title) && !/ [&/] /.test(title))
  );
}

function isBareLessonField(field: Part): boolean {
  return field.label !== null && tellsLesson(field.label);
}

/** As opposed to a list of lessons in which some have labels. */
function isOneStory(parts: readonly Part[]): boolean {
  const fields = parts.filter(isField);
  const plain = parts.filter(
    (part) => !isField(part) && (part.kind === "item" || part.kind === "line" || isBoldTitle(part)),
  );
  const isRuleList = fields.length > 1 && fields.every(({ label }) => label.role === fields[0]?.label.role);
  const isNested = fields.filter((field) => field.kind === "item" && isLabelled(nestedFields(field).fields)).length > 0;
  if (isRuleList || isNested || splitRounds(parts).length > 1) return false;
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
function standsApart(node: Node): boolean {
  const { headline, parts, children } = node;
  if (headingField(node)?.label?.exact && headline.id === null && !hasErrorAndFix(parts)) return false;
  const inner = [...parts, ...children.flatMap((child) => headingField(child) ?? [])];
  return (
    isIdentified(headline) ||
    headline.date !== null ||
    hasErrorAndFix(inner) ||
    (headline.numbered && isLabelled(parts))
  );
}

export function isPartOf(entry: Node, child: Node): boolean {
  const isNamedPart = labelOf(child.headline.title).role !== "unknown";
  if (isNamedPart && child.headline.id === null && !hasErrorAndFix(child.parts)) return true;
  // People go on adding in their own dialect below Darwin's entries.
  if (entry.marker) return false;
  return !standsApart(child) && !(isLabelled(entry.parts) && isLabelled(child.parts) && saysSomething(child.headline));
}

import type { Problem } from "#core/base";
import type { FoundDate } from "#core/text";
import { type Context, contextUnder, NO_CONTEXT } from "./context.js";
import {
  fieldsUnder,
  type HeadingKind,
  isEntry,
  isEventTitle,
  isPartOf,
  type ParsedSection,
  type Position,
  parseSection,
  type Side,
  sideSection,
} from "./headings.js";
import { NO_HEADLINE } from "./headline.js";
import { isErrorLabel, isErrorOrFix, isFixLabel } from "./labels.js";
import { listEntries } from "./lists.js";
import { MARKER, readTags } from "./marker.js";
import type { Outline, Section } from "./outline.js";
import { isDated, isField, labelsOf, type Part, type RawEntry, splitAtRepeatedLabels, textOf } from "./parts.js";
import { isAboutTheLog, isAdvice, isCollectionTitle, isSessionTitle, wordCount } from "./phrases.js";

interface Walk {
  lines: readonly string[];
  warnings: Problem[];
  /** In a journal, a day's heading is one entry whatever is under it. */
  byDay: boolean;
}

/**
 * Finds the entries, whatever their level. A heading is classified by what is under it and before it, never by what
 * follows, so that adding an entry can't change how an earlier one reads.
 */
export function findEntries({ lines, sections, warnings }: Outline, byDay: boolean): Generator<RawEntry> {
  return visitAll(sections, { date: null, inSide: null, context: NO_CONTEXT }, { lines, warnings, byDay }, true);
}

type Inherited = Pick<Position, "date" | "inSide" | "context">;

function* visitAll(sections: readonly Section[], above: Inherited, walk: Walk, isTop = false): Generator<RawEntry> {
  let before: HeadingKind = null;
  for (const [index, section] of sections.entries())
    before = yield* visit(section, { ...above, before }, walk, isTop && index <= 1);
}

function* visit(section: Section, above: Position, walk: Walk, isFirst: boolean): Generator<RawEntry, HeadingKind> {
  const { lines, warnings } = walk;
  const node = parseSection(section, lines);
  const { headline, parts, depth, marker } = node;
  const { title } = headline;
  const isTitle = depth === 0 || (isFirst && (depth === 1 || (!headline.date && isCollectionTitle(title))));
  const side = sideSection(node, isTitle);
  const context =
    side || isEventTitle(headline) ? above.context : contextUnder(above.context, title, isTitle && depth <= 1);
  if (!side && isEntry(node, isTitle, above, walk.byDay)) {
    const isOwn = node.children.map((child) => isPartOf(node, child));
    const fields = node.children.filter((_, index) => isOwn[index]).flatMap((child) => fieldsUnder(child, lines));
    yield* headingEntries(
      node,
      [...parts, ...fields],
      above.date,
      { ...context, topic: above.context.topic },
      warnings,
    );
    const others = section.children.filter((_, index) => !isOwn[index]);
    yield* visitAll(others, { date: marker ? null : above.date, inSide: null, context: above.context }, walk);
    return marker ? null : "entry";
  }
  const date = isTitle && title !== "" && !isSessionTitle(title) ? null : (headline.date ?? above.date);
  const under = isTitle ? "title" : section.children.length > 0 ? "parent" : "leaf";
  const listed = side || above.inSide ? [] : listEntries(parts, under, warnings, context);
  if (side) yield* dated(sideEntries(side, parts, warnings, context), above.date);
  else if (!above.inSide) yield* dated(listed, date);
  else if (above.inSide !== "guide") yield* dated(sideEntries(above.inSide, parts, warnings, above.context), date);
  yield* visitAll(section.children, { date, inSide: isTitle ? null : side, context }, walk);
  return listed.length > 0 && !isTitle ? "group" : null;
}

function dated(entries: RawEntry[], date: FoundDate | null): RawEntry[] {
  return entries.map((raw) => (raw.headline.date ? raw : { ...raw, headline: { ...raw.headline, date } }));
}

/** The entry that a heading stands for, and any that follow it without a heading of their own. */
function* headingEntries(
  node: ParsedSection,
  all: Part[],
  date: FoundDate | null,
  context: Context,
  warnings: Problem[],
): Generator<RawEntry> {
  const { marker, start, heading } = node;
  const headline = { ...node.headline, date: node.headline.date ?? date };
  // What a person wrote below one of Darwin's entries, with no heading, is read as further entries.
  const ownFix = marker ? all.findIndex(({ label }) => label?.role === "protocol") : -1;
  const isAdded = ({ kind, label }: Part): boolean => kind !== "code" && (label === null || isErrorOrFix(label));
  const added = ownFix < 0 ? -1 : all.findIndex((part, index) => index > ownFix && isAdded(part));
  const [first = [], ...later] = splitAtRepeatedLabels(added < 0 ? all : all.slice(0, added));
  const endOf = (parts: readonly Part[]): number => parts.findLast(({ kind }) => kind !== "break")?.end ?? start + 1;
  // Darwin's own heading holds the user's words, which may look like an id, a date or an ornament.
  const exact =
    marker && /^(\d{4}-\d\d-\d\d):(?: |$)/.test(heading)
      ? { ...headline, id: null, title: titleAsWritten(heading) }
      : headline;
  yield { headline: exact, parts: first, marker, context, start, end: endOf(first) };
  for (const parts of later) {
    const from = parts[0]?.start ?? start;
    const labels = labelsOf(parts);
    if (headline.id === null && labels.some(isFixLabel)) {
      yield { headline: marker ? NO_HEADLINE : headline, parts, marker: null, context, start: from, end: endOf(parts) };
    } else if (labels.some(isErrorLabel)) {
      const what = labels.some(isFixLabel) ? "entry" : '"error"';
      warnings.push({ line: from + 1, message: `this ${what} was not read: give it a heading of its own.` });
    }
  }
  if (added >= 0) yield* listEntries(all.slice(added), "leaf", warnings);
}

function titleAsWritten(heading: string): string {
  return readTags(heading.slice("YYYY-MM-DD:".length).replace(MARKER, "")).rest;
}

const DESCRIBES_A_FIELD =
  /^\W{0,3}(?:what|how|why|describe|brief(?:ly)?|short|(?:one|a) (?:line|sentence)|e\.g|(?:the|an?|your) [^.]*$)|\bhere\W?$/i;
const LOG_WORDS = /\b(?:entry|lessons?|learnings?|mistakes?|corrections?|session|headings?|YYYY)\b/i;

/** The entries that a side section holds anyway. */
function sideEntries(side: Side, parts: readonly Part[], warnings: Problem[], context: Context): RawEntry[] {
  // Entries are often added straight after the guide, set apart only by `---` or their date.
  const end = parts.findIndex(({ kind }) => kind === "break");
  const goesByDate = side === "guide" || side === "unsure";
  const isAfter = (part: Part, index: number): boolean =>
    (end >= 0 && index > end) || (goesByDate && isDated(part) && !part.lines[0]?.startsWith("|"));
  const after = listEntries(parts.filter(isAfter), "title", warnings, context);
  if (side === "guide") return after;
  const own = parts.filter((part, index) => !isAfter(part, index));
  const labelled = listEntries(own, "leaf", [], context).filter(isFilledIn);
  const describesLog = own.some((part) => isAboutTheLog(textOf(part)));
  const unread = side === "tasks" || describesLog ? undefined : own.find(isStrayAdvice);
  if (unread && !labelled.some(({ start, end }) => start <= unread.start && unread.start < end)) {
    warnings.push({
      line: unread.start + 1,
      message:
        'this was not read, as it is in a section that is not for entries: if it is a rule, put "Rule:" before it.',
    });
  }
  return [...labelled, ...after].sort((a, b) => a.start - b.start);
}

/** False for a template, whose labels are followed by a description of what to write. */
function isFilledIn({ parts }: RawEntry): boolean {
  const told = parts
    .filter(isField)
    .filter(({ label }) => label.exact && label.role !== "summary" && isErrorOrFix(label));
  const fixes = told.filter(({ label }) => isFixLabel(label));
  const judged = fixes.length > 0 ? fixes : told;
  return parts[0]?.kind !== "line" && judged.some((field) => !DESCRIBES_A_FIELD.test(textOf(field).slice(0, 200)));
}

function isStrayAdvice(part: Part): boolean {
  const text = textOf(part);
  return (
    (part.kind === "item" || part.kind === "prose") &&
    !isField(part) &&
    wordCount(text) > 2 &&
    isAdvice(text) &&
    !LOG_WORDS.test(text)
  );
}

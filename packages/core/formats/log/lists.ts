// Finds the entries that have no heading of their own.

import type { Problem } from "#core/base";
import { cellsOf } from "#core/text";
import { contextUnder, isDoOrDont, type LeadIn, leadInOf, NO_CONTEXT, withLeadIn } from "./context.js";
import { NO_HEADLINE, readHeadline, takeLeadingDate } from "./headline.js";
import { isContentLabel, isErrorOrFix, isFixLabel, readLabelledLine } from "./labels.js";
import {
  BOLD_LEAD,
  boldLead,
  isAside,
  isDated,
  isField,
  isLabelled,
  LIST_MARK,
  nestedFields,
  type Part,
  type RawEntry,
  showsSlots,
  showsTemplate,
  splitAtRepeatedLabels,
  textOf,
} from "./parts.js";
import {
  endsInColon,
  isAboutTheLog,
  isEmptyValue,
  isPlaceholder,
  startsWithCommand,
  startsWithSlot,
  wordCount,
} from "./phrases.js";
import { tableEntries } from "./tables.js";

const LINK_ONLY = /^\[[^[\]]*\]\(#[^()]*\)/;
const NOT_READ = "this text was not read: give each entry a heading or a bullet.";
/** How many paragraphs may be an introduction: under the file's title, a heading with subheadings, or any other. */
const INTRODUCTION = { title: 3, parent: 1, leaf: 0 };

/** The entries among these parts: list items, rows, dated lines and runs of labelled lines. */
export function listEntries(
  written: readonly Part[],
  under: keyof typeof INTRODUCTION,
  warnings: Problem[],
  outer = NO_CONTEXT,
): RawEntry[] {
  const parts = withoutCodeIntroductions(under === "title" ? withoutGuide(written) : written, warnings);
  const entries = tableEntries(parts.filter(isRow), warnings).map((raw): RawEntry => ({ ...raw, context: outer }));
  const unread: Part[] = [];
  let date = NO_HEADLINE.date;
  let leadIns: LeadIn[] = [];
  let hasListed = false;
  for (const { lead, fields } of runsOf(parts.filter((part) => !isRow(part)))) {
    const head = lead && readHeadline(lead.lines[0] ?? "");
    const isDay = head?.date && head.title === "" && head.id === null;
    if (isDay) date = head.date;
    const leadIn = lead && !head?.date && fields.length === 0 ? leadInWords(lead) : null;
    const isNesting = leadIn !== null && lead?.kind === "item" && lead.lines.length > 1;
    if (isDay || (lead === null && fields.length === 0) || (lead?.kind === "prose" && leadIn === null && hasListed))
      leadIns = [];
    const above = leadIn === null ? leadIns : withLeadIn(leadIns, leadIn, hasListed);
    if (!isNesting) leadIns = above;
    hasListed = lead?.kind === "item";
    const context = above.reduce((inner, { words }) => contextUnder(inner, words), outer);
    let found: RawEntry[] = [];
    if (fields.length > 0) found = entriesOfRun(lead, fields);
    else if (lead && leadIn !== null && isDoOrDont(lead.lines[0] ?? ""))
      found = isNesting ? subItems(lead).map((item) => entryOfItem(item)) : [];
    else if (lead && isDay) found = subItems(lead).map((item) => entryOfItem(item));
    else if (lead && isEntry(lead)) found = [entryOfItem(lead)];
    else if (lead?.kind === "prose" && !isAside(lead)) unread.push(lead);
    for (const raw of found)
      entries.push({ ...raw, context, headline: { ...raw.headline, date: raw.headline.date ?? date } });
  }
  const stray = unread[Math.max(INTRODUCTION[under], Math.min(entries.length, 1))];
  if (stray) warnings.push({ line: stray.start + 1, message: NOT_READ });
  return entries.sort((a, b) => a.start - b.start);
}

/** The words with which a part announces a list. A bullet does so only if it says no more than "Never:" or "Do:". */
function leadInWords(part: Part): string | null {
  const [first = "", second] = part.lines;
  if (part.kind === "prose") return leadInOf(part.lines.at(-1) ?? "");
  const isOverList = second === undefined || LIST_MARK.test(second);
  return part.kind === "item" && isOverList && isDoOrDont(first) ? leadInOf(first) : null;
}

function isRow(part: Part): boolean {
  const [line = ""] = part.lines;
  if (part.label !== null || !line.includes("|")) return false;
  const cells = cellsOf(line);
  if (cells.length < 2 || !isDated(part)) return part.kind === "line";
  return takeLeadingDate(cells[0] ?? "")?.rest === "" && !cells.some((cell) => readLabelledLine(cell)?.label.exact);
}

/** Drops text that introduces an entry template, and paragraphs that make no sense without the code after them. */
function withoutCodeIntroductions(parts: readonly Part[], warnings: Problem[]): Part[] {
  return parts.filter((part, index) => {
    if (isField(part) || isDated(part)) return true;
    const next = parts[index + 1];
    const code = next?.kind === "code" ? next : undefined;
    const leadsOn = endsInColon(part.lines[0]);
    if (part.kind === "item") {
      if (leadsOn && showsTemplate(code ?? part)) return false;
      if (!leadsOn || index > 0 || !showsSlots(code ?? part)) return true;
      const message = 'this was not read, as it may be a template for entries: if it is a rule, put "Rule:" before it.';
      warnings.push({ line: part.start + 1, message });
      return false;
    }
    if (part.kind !== "prose" || code === undefined) return true;
    if (showsTemplate(code)) return false;
    if (!endsInColon(textOf(part)) || !startsWithCommand(textOf(part))) return true;
    warnings.push({ line: part.start + 1, message: NOT_READ });
    return false;
  });
}

/** Drops each list that says how to keep the log. */
function withoutGuide(parts: readonly Part[]): Part[] {
  let isGuide = false;
  return parts.filter((part, index) => {
    const before = parts[index - 1];
    const isListed = part.kind === "item" || (part.label !== null && isContentLabel(part.label));
    if (!isListed) isGuide = false;
    else if (before?.kind !== "item" && !(before?.label && isContentLabel(before.label))) {
      const intro = before?.kind === "prose" ? textOf(before) : "";
      isGuide = before?.label?.role === "aside" && intro === "";
      isGuide ||= endsInColon(intro) && (isAboutTheLog(intro.slice(-200)) || isAboutTheLog(textOf(part)));
    }
    const isHousekeeping =
      part.kind === "item" && /\bthis (?:file|log)\b|\bnewest (?:first|at)|\b(?:each|per) entry\b/i.test(textOf(part));
    return isDated(part) || !(isGuide || isHousekeeping);
  });
}

interface Run {
  lead: Part | null;
  fields: Part[];
}

/** Groups each unlabelled part with the labelled ones that follow it. */
function runsOf(parts: readonly Part[]): Run[] {
  const runs: Run[] = [];
  for (const part of parts) {
    const run = runs.at(-1);
    if (part.kind === "code") continue;
    if (part.kind === "break") runs.push({ lead: null, fields: [] });
    else if (!isField(part)) runs.push({ lead: part, fields: [] });
    else if (run && !(run.fields.length === 0 && run.lead && !leadsInto(run.lead, part))) run.fields.push(part);
    else runs.push({ lead: null, fields: [part] });
  }
  return runs.flatMap((run) => {
    if (
      run.fields.length === 0 ||
      isLabelled(run.fields) ||
      run.fields.some((field) => nestedFields(field).fields.length > 0)
    )
      return [run];
    // "- Note: …" and "- Pattern: …" with no error or fix beside them are items like any other.
    const items = run.fields.filter((field) => field.kind === "item" && wordCount(textOf(field)) > 3);
    return [run.lead, ...items.map((item) => ({ ...item, label: null }))].map((lead) => ({ lead, fields: [] }));
  });
}

function leadsInto(lead: Part, field: Part): boolean {
  if (isLabelled(nestedFields(lead).fields)) return false;
  if (boldLead(lead) !== null || isDated(lead)) return true;
  return (
    lead.kind === "item" &&
    field.label !== null &&
    (isFixLabel(field.label) || !isErrorOrFix(field.label)) &&
    !startsWithCommand(textOf(lead))
  );
}

function entriesOfRun(lead: Part | null, fields: readonly Part[]): RawEntry[] {
  const flat = fields.flatMap((field) => {
    const nested = field.kind === "item" ? nestedFields(field) : null;
    return nested ? [{ ...field, lines: [nested.lead] }, ...nested.fields] : [field];
  });
  // With no error between them, each "Rule:" is an entry.
  const isRuleList = lead === null && flat.every(({ label }) => label?.role === flat[0]?.label?.role);
  return (isRuleList ? flat.map((field) => [field]) : splitAtRepeatedLabels(flat)).map((parts, index) => {
    const first = index === 0 && lead ? entryOfItem(lead, true) : null;
    const start = first?.start ?? parts[0]?.start ?? 0;
    return {
      headline: first?.headline ?? NO_HEADLINE,
      parts: [...(first?.parts ?? []), ...parts],
      marker: null,
      start,
      end: parts.at(-1)?.end ?? start,
    };
  });
}

function isEntry(part: Part): boolean {
  const text = textOf(part);
  if (isEmptyValue(text) || LINK_ONLY.test(text) || startsWithSlot(text) || isPlaceholder(text)) return false;
  if (part.kind !== "prose") return true;
  return (
    !isAside(part) &&
    ((startsWithCommand(text) && !endsInColon(textOf(part))) ||
      wordCount(boldLead(part) ?? "") > 2 ||
      isLabelled(nestedFields(part).fields))
  );
}

function subItems(item: Part): Part[] {
  const items: Part[] = [];
  for (const [offset, line] of item.lines.entries()) {
    const start = item.start + offset;
    if (offset === 0 || line.trim() === "") continue;
    if (/^ {0,2}[-*+] /.test(line) || items.length === 0)
      items.push({ ...item, lines: [line.replace(LIST_MARK, "")], start, end: start + 1 });
    else items.at(-1)?.lines.push(line);
  }
  return items;
}

function entryOfItem(item: Part, hasFields = false): RawEntry {
  const { lead, fields } = nestedFields(item);
  const unboxed = lead.replace(/^\[[ x]\] /i, "");
  const { date, rest } = takeLeadingDate(unboxed) ?? { date: null, rest: unboxed };
  const labelled = readLabelledLine(rest);
  const label = labelled?.label.exact && isContentLabel(labelled.label) ? labelled.label : null;
  const bold = label ? null : BOLD_LEAD.exec(rest);
  const headline = bold ? readHeadline(bold[1]?.replace(/[:：.]$/, "") ?? "") : NO_HEADLINE;
  // Above labelled lines the bold words are only a title. Alone, they are the start of the lesson.
  const isTitled = bold !== null && (hasFields || isLabelled(fields));
  const text = label
    ? (labelled?.rest ?? "")
    : isTitled
      ? rest.slice(bold[0].length).replace(/^[ :—–-]{1,3}/, "")
      : rest;
  return {
    headline: { ...headline, date: date ?? headline.date },
    parts: [{ ...item, label, lines: [text] }, ...fields],
    marker: null,
    start: item.start,
    end: item.end,
  };
}

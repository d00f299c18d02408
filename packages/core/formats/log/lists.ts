import type { Problem } from "#core/base";
import { isPlaceholder } from "./advice.js";
import { type Draft, splitRounds } from "./draft.js";
import { frameUnder, type LeadIn, NO_FRAME, withLeadIn } from "./frame.js";
import { NO_HEADLINE, readHeadline, takeLeadingDate } from "./headline.js";
import { readLabelledLine, tellsFix, tellsLesson, tellsStory } from "./labels.js";
import { isField, isLabelled, LIST_MARK, nestedFields, type Part, textOf } from "./parts.js";
import { opensWithBlank, opensWithCommand, saysNothing, speaksOfTheLog, wordCount } from "./phrases.js";
import { cellsOf } from "./rows.js";
import { showsBlanks, showsForm } from "./samples.js";
import { leadInOf, takesSides } from "./stance.js";
import { tableDrafts } from "./tables.js";

const LINK_ONLY = /^\[[^[\]]*\]\(#[^()]*\)/;
const BOLD_LEAD = /^\*\*([^*]{1,200})\*\*/;
const NOT_READ = "this text was not read: give each entry a heading or a bullet.";
/** How many paragraphs are taken for an introduction under a file's title, a heading with others under it, or neither. */
const INTRODUCTION = { title: 3, parent: 1, leaf: 0 };

/** The entries that have no heading of their own: list items, rows, dated lines and runs of labelled lines. */
export function listDrafts(
  written: readonly Part[],
  under: keyof typeof INTRODUCTION,
  warnings: Problem[],
  outer = NO_FRAME,
): Draft[] {
  const parts = withoutCodeIntroductions(under === "title" ? withoutGuide(written) : written, warnings);
  const drafts = tableDrafts(parts.filter(isRow), warnings).map((draft): Draft => ({ ...draft, frame: outer }));
  const unread: Part[] = [];
  let date = NO_HEADLINE.date;
  let leadIns: LeadIn[] = [];
  let hasListed = false;
  for (const { lead, fields } of runsOf(parts.filter((part) => !isRow(part)))) {
    const head = lead && readHeadline(lead.lines[0] ?? "");
    const isDay = head?.date && head.title === "" && head.id === null;
    if (isDay) date = head.date;
    const leadIn = lead && !head?.date && fields.length === 0 ? announcement(lead) : null;
    const isNesting = leadIn !== null && lead?.kind === "item" && lead.lines.length > 1;
    if (isDay || (lead === null && fields.length === 0) || (lead?.kind === "prose" && leadIn === null && hasListed))
      leadIns = [];
    const above = leadIn === null ? leadIns : withLeadIn(leadIns, leadIn, hasListed);
    if (!isNesting) leadIns = above;
    hasListed = lead?.kind === "item";
    const frame = above.reduce((inner, { words }) => frameUnder(inner, words), outer);
    let found: Draft[] = [];
    if (fields.length > 0) found = runDrafts(lead, fields);
    else if (lead && leadIn !== null && takesSides(lead.lines[0] ?? ""))
      found = isNesting ? subItems(lead).map((item) => itemDraft(item)) : [];
    else if (lead && isDay) found = subItems(lead).map((item) => itemDraft(item));
    else if (lead && isEntry(lead)) found = [itemDraft(lead)];
    else if (lead?.kind === "prose" && !isAside(lead)) unread.push(lead);
    for (const draft of found)
      drafts.push({ ...draft, frame, headline: { ...draft.headline, date: draft.headline.date ?? date } });
  }
  const stray = unread[Math.max(INTRODUCTION[under], Math.min(drafts.length, 1))];
  if (stray) warnings.push({ line: stray.start + 1, message: NOT_READ });
  return drafts.sort((a, b) => a.start - b.start);
}

/** The words with which a part announces a list. A bullet does so only if it says no more than "Never:" or "Do:". */
function announcement(part: Part): string | null {
  const [first = "", second] = part.lines;
  if (part.kind === "prose") return leadInOf(part.lines.at(-1) ?? "");
  const isOverList = second === undefined || LIST_MARK.test(second);
  return part.kind === "item" && isOverList && takesSides(first) ? leadInOf(first) : null;
}

export function isDated(part: Part): boolean {
  return Boolean(takeLeadingDate(part.lines[0]?.replace(/^\| ?/, "") ?? "")?.date);
}

/** The bold words that a part opens with. */
export function boldLead(part: Part): string | null {
  return BOLD_LEAD.exec(part.lines[0] ?? "")?.[1] ?? null;
}

/** A quotation, a line in italics or brackets, or a word about the log: none is a lesson. */
export function isAside(part: Part): boolean {
  const text = textOf(part);
  return (
    saysNothing(text) ||
    /^(?:>|\(.*\)$|_[^_]*_$|\*[^*]*\*$|\*\*[^*]*\*\*:?$)/s.test(text) ||
    (text.length < 300 && speaksOfTheLog(text))
  );
}

function isRow(part: Part): boolean {
  const [line = ""] = part.lines;
  if (part.label !== null || !line.includes("|")) return false;
  const cells = cellsOf(line);
  if (cells.length < 2 || !isDated(part)) return part.kind === "line";
  return takeLeadingDate(cells[0] ?? "")?.rest === "" && !cells.some((cell) => readLabelledLine(cell)?.label.exact);
}

/** Drops the words that lead into a form for entries. Nor is a paragraph an entry without the code that it leads into. */
function withoutCodeIntroductions(parts: readonly Part[], warnings: Problem[]): Part[] {
  return parts.filter((part, index) => {
    if (isField(part) || isDated(part)) return true;
    const next = parts[index + 1];
    const code = next?.kind === "code" ? next : undefined;
    const leadsOn = /[:：]\**$/.test(part.lines[0] ?? "");
    if (part.kind === "item") {
      if (leadsOn && showsForm(code ?? part)) return false;
      if (!leadsOn || index > 0 || !showsBlanks(code ?? part)) return true;
      const message = 'this was not read, as it may be a form for entries: if it is a rule, put "Rule:" before it.';
      warnings.push({ line: part.start + 1, message });
      return false;
    }
    if (part.kind !== "prose" || code === undefined) return true;
    if (showsForm(code)) return false;
    if (!endsInColon(part) || !opensWithCommand(textOf(part))) return true;
    warnings.push({ line: part.start + 1, message: NOT_READ });
    return false;
  });
}

function endsInColon(part: Part): boolean {
  return /[:：]\**$/.test(textOf(part).slice(-3));
}

/** Drops each list that says how to keep the log. */
function withoutGuide(parts: readonly Part[]): Part[] {
  let isGuide = false;
  return parts.filter((part, index) => {
    const before = parts[index - 1];
    const isListed = part.kind === "item" || (part.label !== null && tellsStory(part.label));
    if (!isListed) isGuide = false;
    else if (before?.kind !== "item" && !(before?.label && tellsStory(before.label))) {
      const intro = before?.kind === "prose" ? textOf(before) : "";
      const announces = /[:：]\**$/.test(intro.slice(-3));
      isGuide = before?.label?.role === "aside" && intro === "";
      isGuide ||= announces && (speaksOfTheLog(intro.slice(-200)) || speaksOfTheLog(textOf(part)));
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
    (tellsFix(field.label) || !tellsLesson(field.label)) &&
    !opensWithCommand(textOf(lead))
  );
}

function runDrafts(lead: Part | null, fields: readonly Part[]): Draft[] {
  const flat = fields.flatMap((field) => {
    const nested = field.kind === "item" ? nestedFields(field) : null;
    return nested ? [{ ...field, lines: [nested.lead] }, ...nested.fields] : [field];
  });
  // With no error between them, each "Rule:" is an entry.
  const isRuleList = lead === null && flat.every(({ label }) => label?.role === flat[0]?.label?.role);
  return (isRuleList ? flat.map((field) => [field]) : splitRounds(flat)).map((parts, index) => {
    const first = index === 0 && lead ? itemDraft(lead, true) : null;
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
  if (saysNothing(text) || LINK_ONLY.test(text) || opensWithBlank(text) || isPlaceholder(text)) return false;
  if (part.kind !== "prose") return true;
  return (
    !isAside(part) &&
    ((opensWithCommand(text) && !endsInColon(part)) ||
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

function itemDraft(item: Part, hasFields = false): Draft {
  const { lead, fields } = nestedFields(item);
  const unboxed = lead.replace(/^\[[ x]\] /i, "");
  const { date, rest } = takeLeadingDate(unboxed) ?? { date: null, rest: unboxed };
  const labelled = readLabelledLine(rest);
  const label = labelled?.label.exact && tellsStory(labelled.label) ? labelled.label : null;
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

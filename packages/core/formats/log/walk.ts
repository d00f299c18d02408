import type { Problem } from "#core/base";
import type { FoundDate } from "#core/text";
import { type Draft, splitRounds } from "./draft.js";
import { frameUnder, NO_FRAME } from "./frame.js";
import { NO_HEADLINE } from "./headline.js";
import { tellsError, tellsFix, tellsLesson } from "./labels.js";
import { listDrafts } from "./lists.js";
import { MARKER, readTags } from "./marker.js";
import { fieldsUnder, type Node, nodeOf } from "./node.js";
import type { Outline, Section } from "./outline.js";
import { isField, type Part } from "./parts.js";
import { isCollectionTitle, isSessionTitle } from "./phrases.js";
import { isEntry, isPartOf, isStory, type Place, type Reading, sideSection } from "./shape.js";
import { sideDrafts } from "./side-sections.js";

interface Walk {
  lines: readonly string[];
  warnings: Problem[];
  /** In a journal, a day's heading is one entry whatever is under it. */
  byDay: boolean;
}

/**
 * Finds the entries, whatever their level. A heading is judged by what is under it and before it, never by what
 * follows, so that adding an entry can't change how an earlier one reads.
 */
export function* draftsOf({ lines, sections, warnings }: Outline, byDay: boolean): Generator<Draft> {
  const walk = { lines, warnings, byDay };
  let before: Reading = null;
  for (const [index, section] of sections.entries()) {
    before = yield* visit(section, { date: null, isFirst: index <= 1, inSide: null, frame: NO_FRAME, before }, walk);
  }
}

function* visit(section: Section, place: Place, walk: Walk): Generator<Draft, Reading> {
  const node = nodeOf(section, walk.lines);
  const { headline, parts } = node;
  const isTitle =
    node.depth === 0 || (place.isFirst && (node.depth === 1 || (!headline.date && isCollectionTitle(headline.title))));
  const side = sideSection(node, isTitle);
  let frame =
    side || isStory(headline) ? place.frame : frameUnder(place.frame, headline.title, isTitle && node.depth <= 1);
  let reading: Reading = null;
  let rest = section.children;
  let date = isTitle && headline.title !== "" && !isSessionTitle(headline.title) ? null : (headline.date ?? place.date);
  if (side) {
    yield* dated(sideDrafts(side, parts, walk.warnings, frame), place.date);
  } else if (isEntry(node, isTitle, place, walk.byDay)) {
    const own = node.children.map((child) => isPartOf(node, child));
    const inside = node.children.filter((_, index) => own[index]).flatMap((child) => fieldsUnder(child, walk.lines));
    yield* entryDrafts(
      node,
      [...parts, ...inside],
      { date: place.date, frame: { ...frame, topic: place.frame.topic } },
      walk,
    );
    frame = place.frame;
    rest = rest.filter((_, index) => !own[index]);
    date = node.marker ? null : place.date;
    reading = node.marker ? null : "entry";
  } else if (place.inSide) {
    if (place.inSide !== "guide") yield* dated(sideDrafts(place.inSide, parts, walk.warnings, place.frame), date);
  } else {
    const drafts = listDrafts(parts, isTitle ? "title" : rest.length > 0 ? "parent" : "leaf", walk.warnings, frame);
    yield* dated(drafts, date);
    reading = drafts.length > 0 && !isTitle ? "group" : null;
  }
  const inSide = isTitle ? null : side;
  let before: Reading = null;
  for (const child of rest) before = yield* visit(child, { date, isFirst: false, inSide, frame, before }, walk);
  return reading;
}

function dated(drafts: Draft[], date: FoundDate | null): Draft[] {
  return drafts.map((draft) => (draft.headline.date ? draft : { ...draft, headline: { ...draft.headline, date } }));
}

function* entryDrafts(
  node: Node,
  all: Part[],
  { date, frame }: Pick<Place, "date" | "frame">,
  walk: Walk,
): Generator<Draft> {
  const { marker, start, heading } = node;
  const headline = { ...node.headline, date: node.headline.date ?? date };
  const lastFix = marker ? all.findIndex(({ label }) => label?.role === "protocol") : -1;
  const added =
    lastFix < 0
      ? -1
      : all.findIndex(
          (part, index) => index > lastFix && part.kind !== "code" && (!isField(part) || tellsLesson(part.label)),
        );
  const [first = [], ...later] = splitRounds(added < 0 ? all : all.slice(0, added));
  const endOf = (parts: readonly Part[]): number => parts.findLast(({ kind }) => kind !== "break")?.end ?? start + 1;
  // Darwin's own heading holds the user's words, which may look like an id, a date or an ornament.
  const exact =
    marker && /^(\d{4}-\d\d-\d\d):(?: |$)/.test(heading)
      ? { ...headline, id: null, title: titleAsWritten(heading) }
      : headline;
  yield { headline: exact, parts: first, marker, frame, start, end: endOf(first) };
  for (const parts of later) {
    const from = parts[0]?.start ?? start;
    const labels = parts.filter(isField).map(({ label }) => label);
    if (headline.id === null && labels.some(tellsFix)) {
      yield { headline: marker ? NO_HEADLINE : headline, parts, marker: null, frame, start: from, end: endOf(parts) };
    } else if (labels.some(tellsError)) {
      const what = labels.some(tellsFix) ? "entry" : '"error"';
      walk.warnings.push({ line: from + 1, message: `this ${what} was not read: give it a heading of its own.` });
    }
  }
  if (added >= 0) yield* listDrafts(all.slice(added), "leaf", walk.warnings);
}

function titleAsWritten(heading: string): string {
  return readTags(heading.slice("YYYY-MM-DD:".length).replace(MARKER, "")).rest;
}

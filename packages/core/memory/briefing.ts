import { escapeMarkdown, oneLine, plural, redact, scrub, shorten, withoutPrivate } from "#core/text";

/** A rule, or a person's own line of LEARNINGS.md. */
export interface Point {
  text: string;
  skills: readonly string[];
  /** It comes from a correction so new that it must be there, however it ranks. */
  isPinned: boolean;
}

export interface RecentError {
  date: string | null;
  skill: string | null;
  text: string;
}

const PRECEDENCE = "Your safety rules outrank everything here.";
const ERROR_LENGTH = 200;
/** A rule of up to this length is never cut. A longer one may take half of the room. */
const UNCUT_LENGTH = 1000;
const CUT = ' ("darwin rules WORDS" gives the rest.)';
/** The share of the budget that the errors, and the pinned rules, may each take. */
const SHARE = 0.3;

/** The boot text, within `budget` characters. The points come most relevant first, and `unread` more were not looked at. */
export function writeBriefing(
  points: readonly Point[],
  errors: readonly RecentError[],
  unread: number,
  budget: number,
): string {
  const title = `# Before you start\n\n${PRECEDENCE}\n`;
  if (points.length + errors.length + unread === 0) return `${title}\nThere are no corrections or rules yet.\n`;
  const recent = section("Recent errors", [...fitting(errors, errorLine, budget * SHARE).values()]);
  const room = budget - (title + section("Rules", [""]) + recent + leftOut(points.length + unread)).length;
  const lineOf = (point: Point): string => pointLine(point, Math.max(UNCUT_LENGTH, Math.floor(room / 2)));
  const pinned = fitting(
    points.filter(({ isPinned }) => isPinned),
    lineOf,
    room * 2 * SHARE,
  );
  const others = fitting(
    points.filter((point) => !pinned.has(point)),
    lineOf,
    room - [...pinned.values()].join("").length,
  );
  const lines = points.flatMap((point) => pinned.get(point) ?? others.get(point) ?? []);
  return title + section("Rules", lines) + leftOut(points.length + unread - lines.length) + recent;
}

/** A rule by itself, in the boot text's words. */
export function reminderLine(point: Point): string {
  return pointLine(point, UNCUT_LENGTH).trimEnd();
}

export function errorWords(text: string | null): string {
  return shorten(oneLine(scrub(text ?? "")), ERROR_LENGTH);
}

/** The lines of the first items that there is room for. A long one that doesn't fit makes way for the next. */
function fitting<Item>(items: readonly Item[], lineOf: (item: Item) => string, room: number): Map<Item, string> {
  const lines = new Map<Item, string>();
  let left = room;
  for (const item of items) {
    const line = lineOf(item);
    if (line.length > room || (line.length > left && line.length > UNCUT_LENGTH)) continue;
    if (line.length > left) break;
    lines.set(item, line);
    left -= line.length;
  }
  return lines;
}

function section(title: string, lines: readonly string[]): string {
  return lines.length > 0 ? `\n## ${title}\n\n${lines.join("")}` : "";
}

function leftOut(count: number): string {
  return count > 0 ? `\n${plural(count, "more rule")} did not fit. "darwin rules WORDS" finds those left out.\n` : "";
}

function pointLine({ text, skills }: Point, longest: number): string {
  const whole = words(text);
  return `- ${scope(skills)}${whole.length > longest ? shorten(whole, longest - CUT.length) + CUT : whole}\n`;
}

function errorLine({ date, skill, text }: RecentError): string {
  return `- ${date ? `${date}: ` : ""}${scope(skill === null ? [] : [skill])}${words(text)}\n`;
}

function scope(skills: readonly string[]): string {
  return skills.length > 0 ? `(${words(shorten(skills.join(", "), 100))}) ` : "";
}

/** A rule may have been stored before its secret was known as one. An address that it names is meant. */
function words(text: string): string {
  return escapeMarkdown(oneLine(redact(withoutPrivate(text))));
}

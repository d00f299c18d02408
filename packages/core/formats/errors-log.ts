import { z } from "zod";
import { contentId, type Problem } from "#core/base";
import {
  asRead,
  errorAndFix,
  isIncident,
  type Marker,
  occurrencesOf,
  readEntries,
  writeMarker,
  writeTag,
} from "#core/formats/log";
import { appendBlock, bareLines, escapeMarkdown, gist, oneLine, type Splice, spliceLines } from "#core/text";

/**
 * Git's union merge writes the lines that two new entries share only once: at their start, at their end, or four in a
 * row. So an entry has its marker in its first line, and a tag of its own on its last and on every fourth.
 */
const TAG_EVERY = 4;
const INLINE_TAG = / <!-- e-[\da-f]{12} -->$/gm;
const LAST_LINE = /^<!-- e-[\da-f]{12} -->$/;

/** Null where the entry doesn't say. */
const nullableText = z.string().nullable();

export const ErrorEntry = z.object({
  date: nullableText,
  title: nullableText,
  agent: nullableText,
  skill: nullableText,
  error: nullableText,
  fix: nullableText,
});
export type ErrorEntry = z.infer<typeof ErrorEntry>;

export interface LoggedError extends ErrorEntry {
  line: number;
  /** Its last line. */
  end: number;
  /** What the agent had been asked, if the entry has a line for that. */
  request: string | null;
  marker: Marker | null;
  /** A tool, build or code failure that an agent logged, as opposed to a correction. */
  incident: boolean;
  /** How often the entry says that this has happened. */
  occurrences: number;
}

export function readErrorsLog(text: string): { entries: LoggedError[]; warnings: Problem[] } {
  const { readable, lastLines } = withoutTags(text);
  return readEntries(
    readable,
    "errors",
    (entry): LoggedError => ({
      date: entry.date,
      title: entry.title,
      agent: entry.agent,
      skill: entry.skills[0] ?? null,
      ...errorAndFix(entry),
      line: entry.start + 1,
      end: entry.end + Number(lastLines.has(entry.end)),
      request: /^[-*+ ]{0,8}(?:request|prompt)\*{0,2}:\*{0,2} +(\S.*)$/im.exec(entry.source)?.[1] ?? null,
      marker: entry.marker,
      incident: isIncident(entry),
      occurrences: occurrencesOf(entry),
    }),
  );
}

export function appendErrors(text: string, entries: readonly (ErrorEntry & { marker: Marker })[]): string {
  const blocks = entries.flatMap((entry) => ["", ...entryLines(entry)]);
  return appendBlock(text, text.trim() === "" ? ["# Errors", ...blocks] : blocks.slice(1), asRead(text));
}

export function entryLines({
  date,
  title,
  agent,
  skill,
  error,
  fix,
  marker,
}: ErrorEntry & { marker: Marker }): string[] {
  // A closing bracket or # would be read back as the agent or as part of the heading's own syntax.
  const words = escapeMarkdown(oneLine(title ?? "")).replace(/[)#]$/, "\\$&");
  const heading = ["##", date && `${date}:`, words, agent && `(${escapeMarkdown(agent)})`, skill && writeTag(skill)];
  const field = (label: string, value: string | null): string[] =>
    bareLines(escapeMarkdown(value ?? "")).map((line, index) =>
      index === 0 ? `- ${label}: ${line}` : line && `  ${line}`,
    );
  const tag = `<!-- ${contentId("e", marker)} -->`;
  const body = [...field("Error", error), ...field("Fix/Rule", fix)];
  return [
    [...heading, writeMarker(marker)].filter(Boolean).join(" "),
    ...body.map((line, index) => ((index + 1) % TAG_EVERY === 0 ? `${line} ${tag}` : line)),
    tag,
  ];
}

/** Takes out what git leaves of Darwin's entries twice, or in part. */
export function tidyErrors(text: string): string {
  const ids = text.match(/ id=c-\w+ /g) ?? [];
  const entries = new Set(ids).size < ids.length ? readErrorsLog(text).entries : [];
  const [lines, kept] = [bareLines(text), new Set(withoutRepeats(entries))];
  const repeats = entries
    .filter((entry) => !kept.has(entry))
    .map(({ line, end }) => ({ start: line - (lines[line - 2] === "" ? 2 : 1), end, lines: [] }));
  const splices = [...fragmentsIn(lines), ...repeats];
  return splices.length === 0 ? text : spliceLines(text, splices);
}

/** Two clones that record the same correction each write its entry. */
export function withoutRepeats(entries: readonly LoggedError[]): LoggedError[] {
  const seen = new Set<string>();
  return entries.filter(({ marker, date, title, agent, skill, error, fix }) => {
    const key = JSON.stringify([
      marker?.id,
      date,
      ...[title, agent, skill, error, fix].map((each) => gist(each ?? "")),
    ]);
    return marker === null || (!seen.has(key) && seen.add(key));
  });
}

function withoutTags(text: string): { readable: string; lastLines: ReadonlySet<number> } {
  if (!text.includes("<!-- e-")) return { readable: text, lastLines: new Set() };
  const lines = bareLines(text);
  const blanks = fragmentsIn(lines).map((each) => ({ ...each, lines: lines.slice(each.start, each.end).fill("") }));
  return {
    readable: (blanks.length > 0 ? spliceLines(text, blanks) : text).replace(INLINE_TAG, ""),
    lastLines: new Set(lines.flatMap((line, index) => (LAST_LINE.test(line) ? index : []))),
  };
}

/** A cherry-pick can bring along the end of an entry from a commit that wasn't picked, right under another's end. */
function fragmentsIn(lines: readonly string[]): Splice[] {
  const fragments: Splice[] = [];
  let start: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (LAST_LINE.test(line)) {
      if (start !== undefined) fragments.push({ start, end: index + 1, lines: [] });
      start = index + 1;
    } else if (!/^(?:- Error: |- Fix\/Rule: | )/.test(line) && (line !== "" || index === start)) start = undefined;
  }
  return fragments;
}

import type { Problem } from "../../errors.js";
import { type Splice, spliceLines } from "../../text/lines.js";
import {
  appendBlock,
  escapeMarkdown,
  type MarkdownDocument,
  parseMarkdown,
  unescapeMarkdown,
} from "../../text/markdown.js";
import { gist, oneLine } from "../../text/wording.js";
import { MARKER, type Marker, readMarker, readTags, writeMarker, writeTag } from "./marker.js";

const HEADING = "Rules from corrections";

/** One of Darwin's rules as the file should show it. With no text it is a comment alone, which no agent acts on. */
export interface RuleLine {
  text: string;
  skills: readonly string[];
  marker: Marker;
}

/** A list item, whether Darwin's or a person's. */
export interface Learning {
  text: string;
  skills: string[];
  marker: Marker | null;
  start: number;
  end: number;
}

export function readLearnings(text: string): { entries: Learning[]; warnings: Problem[] } {
  const document = parseMarkdown(text);
  const { unclosed } = document;
  const message = `this block is never closed with ${unclosed?.closer}, so nothing after it is read.`;
  return { entries: entriesOf(document), warnings: unclosed ? [{ line: unclosed.line, message }] : [] };
}

function entriesOf({ lines, blocks }: MarkdownDocument): Learning[] {
  return blocks.flatMap(({ kind, start, end }): Learning[] => {
    const marked = lines.slice(start, end).findIndex((line) => MARKER.test(line));
    const isComment = kind === "html" && lines[start]?.replace(MARKER, "").trim() === "";
    if (kind !== "item" && (marked < 0 || (kind !== "text" && !isComment))) return [];
    // What a person adds under one of Darwin's rules is theirs, so the rule ends at its marker.
    const last = marked < 0 ? end : start + marked + 1;
    const source = oneLine(lines.slice(start, last).join(" "));
    const { skills, rest } = readTags(source.replace(MARKER, "").replace(/^(?:[-*+]|\d+[.)])(?: |$)/, ""));
    return [{ text: unescapeMarkdown(rest), skills, marker: readMarker(source), start, end: last }];
  });
}

/** Brings Darwin's own lines in step with `rules`, by id, and leaves every other byte alone. Null takes a line out. */
export function writeLearnings(text: string, rules: ReadonlyMap<string, RuleLine | null>, addMissing: boolean): string {
  const document = parseMarkdown(text);
  const { lines, blocks } = document;
  const entries = entriesOf(document);
  const own = linesById(entries, (id) => rules.get(id)?.text);
  const splices = entries.flatMap((entry): Splice[] => {
    const id = entry.marker?.id ?? "";
    const rule = rules.get(id);
    // A second line with the same words is left over from a git merge. With other words it is a person's.
    if (rule === undefined || entry.text !== own.get(id)?.text) return [];
    const current = lines.slice(entry.start, entry.end);
    const replacement = rule !== null && entry === own.get(id) ? refreshed(entry, current, rule) : [];
    return replacement.join("\n") === current.join("\n") ? [] : [{ ...entry, lines: replacement }];
  });
  const typed = new Set(
    entries.filter((entry) => entry !== own.get(entry.marker?.id ?? "") && entry.text).map((entry) => gist(entry.text)),
  );
  const missing = [...rules].flatMap(([id, rule]) =>
    addMissing && rule && !own.has(id) && !typed.has(gist(rule.text)) ? [lineOf(rule)] : [],
  );
  if (missing.length === 0) return spliceLines(text, splices);
  const last = entries.findLast(({ marker }) => marker !== null);
  const anchor = last ?? blocks.find(({ kind, title }) => kind === "heading" && title === HEADING);
  if (anchor === undefined)
    return appendBlock(text, [...(text.trim() ? [] : ["# Learnings", ""]), `## ${HEADING}`, "", ...missing]);
  const after = blocks.find(({ start }) => start === anchor.start)?.end ?? anchor.end;
  // Text right below a list item would become part of it.
  const gap = lines[after]?.trim() ? [""] : [];
  return spliceLines(text, [
    ...splices,
    { start: after, end: after, lines: [...(last ? [] : [""]), ...missing, ...gap] },
  ]);
}

/** Each rule's line. A line copied with its marker shares the id, so the one with the expected words is preferred. */
export function linesById<T extends Learning>(
  entries: readonly T[],
  expected: (id: string) => string | undefined,
): Map<string, T> {
  const byId = new Map<string, T>();
  for (const entry of entries) {
    const id = entry.marker?.id;
    if (id === undefined) continue;
    const first = byId.get(id);
    if (first === undefined || (first.text !== expected(id) && entry.text === expected(id))) byId.set(id, entry);
  }
  return byId;
}

function refreshed(entry: Learning, current: readonly string[], rule: RuleLine): string[] {
  const same = entry.text === rule.text && entry.skills.join() === rule.skills.join();
  return same ? current.map((line) => line.replace(MARKER, () => writeMarker(rule.marker))) : [lineOf(rule)];
}

function lineOf({ text, skills, marker }: RuleLine): string {
  return text === ""
    ? writeMarker(marker)
    : ["-", escapeMarkdown(text), ...skills.map(writeTag), writeMarker(marker)].join(" ");
}

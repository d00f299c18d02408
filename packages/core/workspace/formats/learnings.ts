import type { Problem } from "../../errors.js";
import { type Splice, spliceLines } from "../../text/lines.js";
import { appendBlock, escapeMarkdown, parseMarkdown, unescapeMarkdown } from "../../text/markdown.js";
import { gist, oneLine } from "../../text/wording.js";
import { MARKER, type Marker, readMarker, readTags, writeMarker, writeTag } from "./marker.js";

const HEADING = "## Rules from corrections";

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
  const { lines, blocks, unclosed } = parseMarkdown(text);
  const entries = blocks.flatMap(({ kind, start, end }): Learning[] => {
    const marked = lines.slice(start, end).findIndex((line) => MARKER.test(line));
    if (kind === "code" || (kind !== "item" && marked < 0)) return [];
    // What a person adds under one of Darwin's rules is theirs, so the rule ends at its marker.
    const last = marked < 0 ? end : start + marked + 1;
    const source = oneLine(lines.slice(start, last).join(" "));
    const { skills, rest } = readTags(source.replace(MARKER, "").replace(/^(?:[-*+]|\d+[.)])(?: |$)/, ""));
    return [{ text: unescapeMarkdown(rest), skills, marker: readMarker(source), start, end: last }];
  });
  const message = `this block is never closed with ${unclosed?.closer}, so nothing after it is read.`;
  return { entries, warnings: unclosed ? [{ line: unclosed.line, message }] : [] };
}

/** Brings Darwin's own lines in step with `rules`, by id, and leaves every other byte alone. Null takes a line out. */
export function writeLearnings(text: string, rules: ReadonlyMap<string, RuleLine | null>, addMissing: boolean): string {
  const { entries } = readLearnings(text);
  const { lines } = parseMarkdown(text);
  const splices: Splice[] = [];
  const shown = new Set<string>();
  for (const entry of entries) {
    const id = entry.marker?.id;
    const rule = id === undefined ? undefined : rules.get(id);
    if (id === undefined || rule === undefined) continue;
    // A git merge can leave the same rule twice.
    const replacement =
      rule === null || shown.has(id) ? [] : refreshed(entry, lines.slice(entry.start, entry.end), rule);
    if (replacement.join("\n") !== lines.slice(entry.start, entry.end).join("\n")) {
      splices.push({ start: entry.start, end: entry.end, lines: replacement });
    }
    shown.add(id);
  }
  const typed = new Set(entries.filter(({ marker }) => marker === null).map((entry) => gist(entry.text)));
  const missing = [...rules].flatMap(([id, rule]) =>
    addMissing && rule && !shown.has(id) && !typed.has(gist(rule.text)) ? [lineOf(rule)] : [],
  );
  if (missing.length === 0) return spliceLines(text, splices);
  const last = entries.findLast(({ marker }) => marker !== null);
  if (last === undefined)
    return appendBlock(text, [...(text.trim() ? [] : ["# Learnings", ""]), HEADING, "", ...missing]);
  let after = last.end;
  while (/^\s+\S/.test(lines[after] ?? "")) after++;
  return spliceLines(text, [...splices, { start: after, end: after, lines: missing }]);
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

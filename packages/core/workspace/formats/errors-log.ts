import { z } from "zod";
import type { Problem } from "../../errors.js";
import { bareLines } from "../../text/lines.js";
import { appendBlock, escapeMarkdown } from "../../text/markdown.js";
import { oneLine } from "../../text/wording.js";
import { isIncident, occurrencesOf } from "./log/incident.js";
import { errorAndFix } from "./log/meaning.js";
import { readNotes } from "./log/notes.js";
import { asRead } from "./log/outline.js";
import { type Marker, writeMarker, writeTag } from "./marker.js";

/** Null where the entry doesn't say. */
const said = z.string().nullable();

export const ErrorEntry = z.object({ date: said, title: said, agent: said, skill: said, error: said, fix: said });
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
  return readNotes(
    text,
    "errors",
    (note): LoggedError => ({
      date: note.date,
      title: note.title,
      agent: note.agent,
      skill: note.skills[0] ?? null,
      ...errorAndFix(note),
      line: note.start + 1,
      end: note.end,
      request: /^[-*+ ]{0,8}(?:request|prompt)\*{0,2}:\*{0,2} +(\S.*)$/im.exec(note.source)?.[1] ?? null,
      marker: note.marker,
      incident: isIncident(note),
      occurrences: occurrencesOf(note),
    }),
  );
}

export function appendErrors(text: string, entries: readonly (ErrorEntry & { marker: Marker })[]): string {
  const blocks = entries.flatMap((entry) => ["", ...linesOf(entry)]);
  return appendBlock(text, text.trim() === "" ? ["# Errors", ...blocks] : blocks.slice(1), asRead(text));
}

function linesOf({ date, title, agent, skill, error, fix, marker }: ErrorEntry & { marker: Marker }): string[] {
  // A closing bracket or # would be read back as the agent or as part of the heading's own syntax.
  const words = escapeMarkdown(oneLine(title ?? "")).replace(/[)#]$/, "\\$&");
  const heading = ["##", date && `${date}:`, words, agent && `(${escapeMarkdown(agent)})`, skill && writeTag(skill)];
  const field = (label: string, value: string | null): string[] =>
    bareLines(escapeMarkdown(value ?? "")).map((line, index) =>
      index === 0 ? `- ${label}: ${line}` : line && `  ${line}`,
    );
  return [heading.filter(Boolean).join(" "), writeMarker(marker), ...field("Error", error), ...field("Fix/Rule", fix)];
}

import type { Problem } from "#core/base";
import { lessonOf, readEntries } from "#core/formats/log";

export interface JournalEntry {
  date: string | null;
  title: string | null;
  /** All that stands under the heading. */
  text: string;
  /** The entry in one line. */
  lesson: string;
  line: number;
}

/** An agent's journal, such as `.agents/scout.md`. */
export function readJournal(text: string): { entries: JournalEntry[]; warnings: Problem[] } {
  return readEntries(text, "journal", (entry) => ({
    date: entry.date,
    title: entry.title,
    text: (entry.hasHeading ? entry.source.replace(/^[^\n]*/, "") : entry.source).trim(),
    lesson: lessonOf(entry),
    line: entry.start + 1,
  }));
}

import type { Problem } from "#core/base";
import { lessonOf, readNotes } from "#core/formats/log";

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
  return readNotes(text, "journal", (note) => ({
    date: note.date,
    title: note.title,
    text: (note.hasHeading ? note.source.replace(/^[^\n]*/, "") : note.source).trim(),
    lesson: lessonOf(note),
    line: note.start + 1,
  }));
}

import { z } from "zod";
import { contentId } from "../hash.js";
import { pointers, Table } from "../store/table.js";
import { gist } from "../text/wording.js";

export const MAX_CORRECTION_LENGTH = 10_000;

/** A person's correction, an output that failed its assertions, or a tool failure that an agent logged. */
export const Source = z.enum(["person", "scoring", "incident"]);
export type Source = z.infer<typeof Source>;

export const Correction = z.object({
  id: z.string(),
  source: Source,
  /** The day it happened, and the exact time where that is known. */
  date: z.string().nullable(),
  at: z.string().nullable(),
  recordedAt: z.string(),
  /** The log that it was read from. Null when it was given to Darwin directly. */
  foundIn: z.string().nullable(),
  title: z.string().nullable(),
  agent: z.string().nullable(),
  skill: z.string().nullable(),
  error: z.string().nullable(),
  fix: z.string().nullable(),
  /** The rules that it was consolidated into. */
  rules: z.array(z.string()),
});
export type Correction = z.infer<typeof Correction>;

export const corrections = new Table("correction", Correction);
/** Every wording that a correction has had, so that none is counted again. */
export const correctionsByContent = pointers("correction-by-content");
export const correctionsByTime = pointers("correction-by-time");
export const toConsolidate = pointers("to-consolidate");
export const toLog = pointers("to-log");

type Content = Pick<Correction, "date" | "title" | "agent" | "skill" | "error" | "fix">;

/** The same for the same words on the same day, however they are formatted. */
export function contentKey({ date, title, agent, skill, error, fix }: Content): string {
  return contentId("c", date, ...[agent, skill, error ?? title, fix].map((part) => gist(part ?? "")));
}

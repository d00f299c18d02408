import { z } from "zod";
import { addDays, contentId, type Records, sha256 } from "#core/base";
import { pointers, Table } from "#core/store";
import { gist, redact, withoutPrivate } from "#core/text";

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
  /** From `arrivalOf`. */
  arrival: z.string().default(""),
  /** On a service: the key or the webhook's user that it came from. */
  sentBy: z.string().nullable().default(null),
  title: z.string().nullable(),
  agent: z.string().nullable(),
  skill: z.string().nullable(),
  placed: z
    .object({ tag: z.string().nullable() })
    .nullable()
    .default(null)
    .describe("Its skill was matched by Darwin or given by a person. The entry itself has this tag."),
  occurrences: z.int().default(1).describe("How often its entry says that it happened."),
  error: z.string().nullable(),
  fix: z.string().nullable(),
  /** From `requestKeyOf`. */
  requestKey: z.string().default(""),
  /** The rules that it went into, and what it said at the time. */
  consolidated: z
    .object({ rules: z.array(z.string()), skill: z.string().nullable(), fix: z.string().nullable() })
    .nullable(),
});
export type Correction = z.infer<typeof Correction>;

export const corrections = new Table("correction", Correction);
/** Every wording that a correction has had, so that none is counted again. */
export const correctionsByContent = pointers("correction-by-content");
/** Starts the key of an entry that was deleted. Old snapshots still have its words, so it can still be forgotten. */
export const DELETED = "deleted ";
export const correctionsByTime = pointers("correction-by-time");
export const toConsolidate = pointers("to-consolidate");
export const toLog = pointers("to-log");

export type Content = Pick<Correction, "date" | "title" | "agent" | "skill" | "error" | "fix"> & {
  requestKey?: string;
};

/** The same for the same words on the same day about the same request, however they are formatted. */
export function contentKey({ date, title, agent, skill, error, fix, requestKey }: Content): string {
  const words = [agent, skill, error ?? title, fix].map((part) => gist(part ?? ""));
  return contentId("c", date, ...words, ...(requestKey ? [requestKey] : []));
}

/** Tells one request from another in the log, which doesn't hold their words. Empty if there was none. */
export function requestKeyOf(request: string | null | undefined): string {
  const words = gist(redact(withoutPrivate(request ?? "")));
  return words && sha256(words).slice(0, 12);
}

/** What its entry in the log says, which is not always the skill that it is filed under. */
export function asLogged<Logged extends Content & Pick<Correction, "placed">>(correction: Logged): Logged {
  return correction.placed ? { ...correction, skill: correction.placed.tag } : correction;
}

/** Sorts as text, in the order in which corrections were made. With no date, or one to come, it is from when it was read. */
export function askedAt({ date, at, recordedAt, arrival }: Correction): string {
  const isKnown = date !== null && date <= addDays(recordedAt, 1);
  return `${isKnown ? date : recordedAt.slice(0, 10)} ${(isKnown && at) || recordedAt} ${arrival}`;
}

/** Orders what the team's clock can't, as when it is set: by the machine's time, then by a line or a count. */
export function arrivalOf(milliseconds: number, place: number): string {
  return `${milliseconds} ${String(place).padStart(8, "0")}`;
}

/** Newest first. */
export async function latestCorrections(records: Records, limit: number): Promise<Correction[]> {
  return corrections.findMany(records, await correctionsByTime.values(records, { descending: true, limit }));
}

import { z } from "zod";
import { contentId, type Records } from "#core/base";
import type { Correction } from "#core/records";
import { Table } from "#core/store";

/** What the editor model found on comparing a correction with the safety rules, the instructions and the other rules. */
export const Screening = z.object({
  /** `slow`: whoever asked couldn't wait for the answer. */
  outcome: z.enum(["answered", "slow", "failed"]),
  at: z.string(),
  /** Why its rule is to be held, as words that follow "It". */
  risks: z.array(z.string()).default([]),
  /** The ids of rules, and of lines of the standing instructions. */
  contradicts: z.array(z.string()).default([]),
});
export type Screening = z.infer<typeof Screening>;

/** Why the editor model wrote no rule for a correction that has no fix. */
export const NoRule = z.object({
  why: z.enum(["not asked", "failed", "one case", "unusable"]),
  /** The model that answered, which is not asked again. */
  answeredBy: z.string().nullable(),
});
export type NoRule = z.infer<typeof NoRule>;

const Question = z.object({
  /** From `subjectOf`. An entry that is edited is asked about anew. */
  about: z.string(),
  screening: Screening.nullable(),
  noRule: NoRule.nullable(),
});
export type Question = z.infer<typeof Question>;

/** By the correction's id. One is kept until its correction has a rule that has been screened. */
export const questions = new Table("correction-question", Question);

function subjectOf({ error, fix }: Correction): string {
  return contentId("q", fix ?? error);
}

/** What is known of the correction as it now stands. */
export function questionOn(correction: Correction, stored: Question | undefined): Question {
  const about = subjectOf(correction);
  return stored?.about === about ? stored : { about, screening: null, noRule: null };
}

export async function questionsOn(records: Records, asked: readonly Correction[]): Promise<Map<string, Question>> {
  const rows = await questions.getMany(records, [...new Set(asked.map(({ id }) => id))]);
  const stored = new Map(rows.map(({ id, value }) => [id, value]));
  return new Map(asked.map((each) => [each.id, questionOn(each, stored.get(each.id))]));
}

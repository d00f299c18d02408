import { z } from "zod";
import { Table } from "#core/store";

/** A score on one trace. It is evidence, and neither a rule nor an error. */
export const Feedback = z.object({
  trace: z.string(),
  score: z.number().min(0).max(1),
  comment: z.string().nullable().describe("An end user's words, masked, whatever key sent them."),
  at: z.string(),
  evaluator: z.string().nullable().default(null).describe("The evaluation's name, if it came as an OTLP event."),
  skill: z.string().nullable().default(null).describe("Its trace's, once that is known."),
  /** Hashes of the latest webhooks' ids. They are kept here so that they go when it does. */
  deliveries: z.array(z.string()).default([]),
});
export type Feedback = z.infer<typeof Feedback>;

/** By the trace's id. It may arrive before its trace. */
export const feedback = new Table("feedback", Feedback);

import { z } from "zod";
import { Table } from "#core/store";

export const Dimension = z.enum(["coverage", "coherence", "activity", "quality", "adaptability"]);
export type Dimension = z.infer<typeof Dimension>;

const Score = z.number().nullable();

export const Measurement = z.object({
  efs: Score,
  dimensions: z.record(Dimension, Score),
  /** Empty for a row that was taken over from ECOSYSTEM.md. */
  parts: z.record(z.string(), Score),
  /** For the parts that are means: each agent's own value, or each task type's. */
  byAgent: z.record(z.string(), z.record(z.string(), z.number())),
  /** What sandbox and rubric scores would add, of which the EFS has at most half a point. */
  lift: z.number(),
});
export type Measurement = z.infer<typeof Measurement>;

export const Change = z.object({
  efs: z.number(),
  fell: z.array(z.object({ dimension: Dimension, by: z.number() })).describe("The largest fall first."),
});
export type Change = z.infer<typeof Change>;

export const Reading = Measurement.extend({
  at: z.string(),
  day: z.string(),
  trigger: z.string(),
  /** Since the reading before. Null where the two have nothing in common. */
  change: Change.nullable(),
  /** For a regression: the titles of the recent actions that could have caused it. */
  suspects: z.array(z.string()),
});
export type Reading = z.infer<typeof Reading>;

/** In order of time. */
export const readings = new Table("reading", Reading);

import { z } from "zod";
import { Table } from "#core/store";

const Arm = z.object({ sessions: z.int(), total: z.number().describe("The sum of their scores, each from 0 to 1.") });

/** One kind of score, on sessions with the current text and with the candidate. */
export const Arms = z.object({ current: Arm, candidate: Arm });
export type Arms = z.infer<typeof Arms>;

/** With the logarithm of each bet's wealth: those that the candidate is better, and those that it is worse. */
export const Signal = Arms.extend({ better: z.array(z.number()), worse: z.array(z.number()) });
export type Signal = z.infer<typeof Signal>;

/** What a running canary has seen. It changes with every session, so it is kept apart from its trial. */
export const CanaryTest = z.object({
  /** The chance that a session gets the candidate. */
  share: z.number(),
  feedback: Signal,
  checks: Signal,
  /** The first bound that the evidence crossed. Harm that shows later takes the place of a gain. */
  finding: z.enum(["better", "worse"]).nullable(),
});
export type CanaryTest = z.infer<typeof CanaryTest>;

/** By the id of the canary, while it runs. */
export const canaryTests = new Table("canary", CanaryTest.extend({ trial: z.string(), skill: z.string() }));

/** An edit's turn on a share of live sessions. */
export const Canary = z.object({
  id: z.string(),
  outcome: z
    .enum(["running", "passed", "pulled", "undecided", "stopped"])
    .describe("`stopped` where a person ended it, or its skill or setting changed."),
  share: z.number().describe("Of new sessions, in percent."),
  startedAt: z.string(),
  until: z.string(),
  feedback: Arms,
  checks: Arms,
  reason: z.string(),
});
export type Canary = z.infer<typeof Canary>;

/** A canary as people are shown it. */
export const CanaryReport = Canary.extend({
  progress: z
    .object({
      toPromote: z.int().describe("How much of the evidence that promotes the edit it has, in percent."),
      toPull: z.int().describe("The same for the evidence that pulls it."),
      daysLeft: z.int(),
      terms: z.string().describe("Who gets the edit, and for how long."),
      outlook: z.string().describe("Which way it is going."),
    })
    .optional()
    .describe("While new sessions still get the edit."),
});
export type CanaryReport = z.infer<typeof CanaryReport>;

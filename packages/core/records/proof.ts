import { z } from "zod";
import { Tally } from "#core/checks";
import { Table } from "#core/store";

export const Decision = z.object({
  finding: z.enum(["better", "worse", "indecisive"]),
  reason: z.string(),
  /** Sandbox scores from 0 to 100. */
  before: z.number(),
  after: z.number(),
  cases: z.int(),
  wins: z.int(),
  losses: z.int(),
  /** The chance of a gain this large from an edit that does nothing. */
  p: z.number(),
  assertions: z.array(z.object({ id: z.string(), before: Tally, after: Tally })),
});
export type Decision = z.infer<typeof Decision>;

const Taken = z.object({ text: z.string(), outcome: z.enum(["pass", "fail", "undecided"]) });

/** What testing one rule on its own check showed. */
export const Proof = z.object({
  rule: z.string().describe("Its id, or the id that a proposal's rule would have."),
  text: z.string(),
  finding: z
    .enum(["better", "worse", "indecisive", "open", "idle"])
    .describe("`open` where the test couldn't tell or wasn't made. `idle` for a line that changed nothing checked."),
  reason: z.string(),
  method: z.enum(["replay", "runs"]).nullable().describe("Null if no model was called."),
  model: z.string(),
  at: z.string(),
  chats: z.int().describe("Those that were replayed, or if none was, that had the mistake."),
  calls: z.int(),
  decision: Decision.nullable(),
  examples: z
    .array(z.object({ before: Taken, after: Taken }))
    .describe("The next action, without the rule and with it."),
  key: z.string().describe("Stands for the checks and the model. While it is the same, the proof holds."),
  cases: z.string().optional().describe("The hash of the file of cases that full runs used."),
  isFinal: z.boolean().default(false).describe("It had a full set of chats to draw on, so it is not repeated."),
  spentOnFew: z
    .number()
    .describe("The part of the false promotion rate that full runs, or a replay of fewer chats, have used."),
});
export type Proof = z.infer<typeof Proof>;

/** By rule, the latest for the standing instructions. A skill's are on its trials. */
export const proofs = new Table("proof", Proof);

/** Empty if there are none. */
export function describeProofs(all: readonly Proof[], isNamed = all.length > 1): string {
  return all.map(({ text, reason }) => (isNamed ? `"${text}" ${reason}` : reason)).join(" ");
}

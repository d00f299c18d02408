import { z } from "zod";
import { Table } from "#core/store";

/** Words from someone whom the team doesn't vouch for. They are no correction, and reach no agent, until approved. */
export const HeldCorrection = z.object({
  id: z.string(),
  at: z.string(),
  sentBy: z.string(),
  skill: z.string().nullish(),
  error: z.string(),
  fix: z.string().nullish(),
});
export type HeldCorrection = z.infer<typeof HeldCorrection>;

export const heldCorrections = new Table("held-correction", HeldCorrection);

import { z } from "zod";
import { Table } from "#core/store";
import { Revert } from "./trial.js";

export const Rollback = Revert.extend({
  at: z.string(),
  skill: z.string().nullable(),
  trial: z.string().nullable().describe("Null for an action that is no promotion."),
  action: z.string().nullable().default(null),
  method: z.string(),
  efsBefore: z.number().nullable().default(null),
  efsAfter: z.number().nullable().default(null),
});
export type Rollback = z.infer<typeof Rollback>;

/** In order of time. */
export const rollbacks = new Table("rollback", Rollback);

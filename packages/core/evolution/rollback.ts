import { z } from "zod";
import { Table } from "../store/table.js";
import { Revert } from "./trial.js";

export const Rollback = Revert.extend({ at: z.string(), skill: z.string(), trial: z.string(), method: z.string() });
export type Rollback = z.infer<typeof Rollback>;

/** In order of time. */
export const rollbacks = new Table("rollback", Rollback);

import { z } from "zod";
import { Tally } from "#core/checks";
import { NO_RECURRENCE, Recurrence } from "./recurrence.js";

/** A promotion, and what has been seen since it went live. */
export const Watch = z.object({
  trial: z.string(),
  /** The skill's hash before and after the edit. */
  from: z.string(),
  to: z.string(),
  liveAt: z.string(),
  until: z.string(),
  limit: z.int(),
  corrections: z.array(z.string()),
  /** Corrections that only ask for a promoted rule again. They count if its check fails more than before. */
  repeats: z.array(z.string()).default([]),
  failures: z.array(z.object({ output: z.string(), assertions: z.array(z.string()) })),
  production: z.object({ before: z.array(Tally), after: z.array(Tally) }),
  sandbox: z.object({ before: z.array(Tally), after: z.array(Tally) }),
  /** Its revert failed and a person has been told. */
  alarmed: z.boolean(),
  /** It failed only because the file couldn't be edited, and is made once it can. */
  isBlocked: z.boolean().default(false),
  /** It tripped, and protective lines stayed. A person is asked about them until they confirm. */
  kept: z.enum(["waiting", "confirmed"]).nullable().default(null),
  /** The machine's own time at the promotion, to compare with the times of files. */
  machineAt: z.string().nullable().default(null),
  /** The time of its latest evidence. A `liveAt` before that is wrong. */
  notBefore: z.string().nullable().default(null),
  /** `liveAt` was wrong, and is now only the latest that it can have been. */
  isRedated: z.boolean().default(false),
  /** Its team's agents read from git, and the edit is not there yet. Nothing counts until it is. */
  awaitsMerge: z.boolean().default(false),
  /** The rules that the edit answers. */
  rules: z.array(z.string()).default([]),
  recurrence: Recurrence.default(NO_RECURRENCE),
});
export type Watch = z.infer<typeof Watch>;

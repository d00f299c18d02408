import { z } from "zod";
import { contentId } from "#core/base";
import { Table } from "#core/store";
import { GuardStop } from "./guard-stop.js";

const Counts = z.partialRecord(GuardStop.shape.outcome, z.int());

/** What a checklist can't say of one of its checks: when it was a guard, and what it did. It holds no words. */
export const GuardState = z.object({
  periods: z.array(z.object({ from: z.string(), until: z.string().nullable() })).default([]),
  counts: Counts.default({}),
  lastStoppedAt: z.string().nullable().default(null).describe("When it last refused, asked or sent back."),
  gotThroughAt: z.array(z.string()).default([]).describe("The latest times that it was broken all the same."),
  /** When a person last turned it off, or turned its offer down. */
  declinedAt: z.string().nullable().default(null),
  /** When a person last changed it, or chose to leave it as it is; and what it has done since. */
  reviewedAt: z.string().nullable().default(null),
  sinceReview: Counts.default({}),
  /** A person has left it on, though no agent is told its rule. */
  outlivesRule: z.boolean().default(false),
});
export type GuardState = z.infer<typeof GuardState>;

/** By `guardId`. */
export const guardStates = new Table("guard", GuardState);

export const RecordedStop = GuardStop.extend({
  rule: z.string().nullable().describe("The rule whose check the guard was at the time."),
});
export type RecordedStop = z.infer<typeof RecordedStop>;

/** In order of time. */
export const guardStops = new Table("guard-stop", RecordedStop);

export function guardId(checklist: string, assertion: string): string {
  return contentId("g", checklist, assertion);
}

export function isGuardId(id: string): boolean {
  return /^g-[\da-f]{12}$/.test(id);
}

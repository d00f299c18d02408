import { z } from "zod";
import { chanceOfFewerPasses } from "#core/base";
import { passRate, type Tally, tallyOf } from "#core/checks";

const LISTED = 10;
const CLEARLY = 0.05;

/** Whether the mistake that a promotion answered has come back. Unlike the watch, it has no end. */
export const Recurrence = z.object({
  outputs: z.int().describe("Real outputs that have been scored since."),
  count: z.int().describe("Corrections that ask for its rule again, and outputs that fail what it improved."),
  latest: z.array(z.object({ id: z.string(), at: z.string() })),
});
export type Recurrence = z.infer<typeof Recurrence>;

export const NO_RECURRENCE: Recurrence = { outputs: 0, count: 0, latest: [] };

export function recurred(recurrence: Recurrence, id: string, at: string): Recurrence {
  return { ...recurrence, count: recurrence.count + 1, latest: [...recurrence.latest, { id, at }].slice(-LISTED) };
}

type Decided = { assertions: readonly Record<"before" | "after", Tally>[] } | null | undefined;

/** A decision's tallies, as a watch keeps them. */
export function sandboxOf(decision: Decided): Record<"before" | "after", Tally[]> {
  const tallies = decision?.assertions ?? [];
  return { before: tallies.map(({ before }) => before), after: tallies.map(({ after }) => after) };
}

/** `fixedBy`, for an edit that the gate has decided on. */
export function fixedIn(edit: { decision: Decided } | undefined): string[] {
  return fixedBy(sandboxOf(edit?.decision));
}

/** The assertions that an edit clearly improved in the sandbox; or, if none is clear alone, all that it improved. */
export function fixedBy(sandbox: Record<"before" | "after", readonly Tally[]>): string[] {
  const improved = sandbox.after.filter((after) => passRate(after) > passRate(tallyOf(sandbox.before, after.id)));
  const clear = improved.filter((after) => chanceOfFewerPasses(tallyOf(sandbox.before, after.id), after) <= CLEARLY);
  return (clear.length > 0 ? clear : improved).map(({ id }) => id);
}

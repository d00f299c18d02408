import { z } from "zod";
import { AssertionResult } from "#core/checks";
import { redact, shorten } from "#core/text";
import type { Marked } from "./examiner.js";

const MOST = 12;
const LONGEST = 6000;

const Side = z.object({ reply: z.string(), results: z.array(AssertionResult.pick({ id: true, result: true })) });

/** One case's first reply from each version, for a person to compare. */
export const Example = z.object({ prompt: z.string(), before: Side, after: Side });
export type Example = z.infer<typeof Example>;
export const Examples = z.array(Example);

export function exampleOf(prompt: string, [before]: readonly Marked[], [after]: readonly Marked[]): Example[] {
  const side = ({ reply, results }: Marked): z.infer<typeof Side> =>
    Side.parse({ reply: shorten(reply, LONGEST), results });
  return before && after
    ? [{ prompt: shorten(redact(prompt), LONGEST), before: side(before), after: side(after) }]
    : [];
}

/** Any that got worse come first, so that a cut hides none of them; then those that gained most. */
export function mostTelling(examples: readonly Example[]): Example[] {
  const changes = ({ before, after }: Example, from: string, to: string): number =>
    after.results.filter(({ result }, index) => result === to && before.results[index]?.result === from).length;
  return examples
    .toSorted(
      (a, b) =>
        changes(b, "pass", "fail") - changes(a, "pass", "fail") ||
        changes(b, "fail", "pass") - changes(a, "fail", "pass"),
    )
    .slice(0, MOST);
}

import type { Records } from "#core/base";
import { type Assertion, lessonFor } from "#core/checks";
import { appliesIn, fixedIn, getSkillState, rules, trials } from "#core/records";

/** What agents are told when an assertion fails. Null makes no rule. */
export type Lessons = (assertion: Assertion) => string | null;

/**
 * An assertion with no `fix` belongs to the person's rule whose promotion mended it, so Darwin words no second rule for
 * it. If several rules went in together, it can't be told which one a failure broke.
 */
export async function lessonsOf(records: Records, skill: string): Promise<Lessons> {
  const { promotions } = (await getSkillState(records, skill)).state;
  const promoted = await trials.findMany(
    records,
    promotions.map(({ trial }) => trial),
  );
  const words = new Map<string, string | null>();
  for (const edit of promoted.flatMap(({ candidates }) => candidates)) {
    if (edit.origin !== "rules" || edit.decision?.finding !== "better") continue;
    const [own, ...others] = (await rules.findMany(records, edit.rules)).filter(
      (rule) => rule.source === "person" && appliesIn(rule, skill),
    );
    if (own) for (const id of fixedIn(edit)) words.set(id, others.length === 0 ? own.text : null);
  }
  return (assertion) =>
    assertion.fix === null && words.has(assertion.id) ? (words.get(assertion.id) ?? null) : lessonFor(assertion);
}

import { type Assertion, describeAssertion, isAction } from "#core/checks";
import type { Case } from "#core/formats";
import { shorten } from "#core/text";
import type { Rubric } from "./calibration.js";

/** One case's own assertions have too few outputs to stand alone, so all the cases' are scored under these two names. */
const EXPECTATIONS = "(expectations)";
const CASE_CHECKS = "(case checks)";

/** An assertion, under the id that it is tallied by. */
export function checksOn(checklist: readonly Assertion[], { assertions }: Case): Assertion[] {
  return [...checklist, ...assertions.map((each) => ({ ...each, id: isJudged(each) ? EXPECTATIONS : CASE_CHECKS }))];
}

/** The names under which a case's own assertion is the same as another case's: its id, and what it asks. */
export function namesOf(assertion: Assertion, owner: Case): string[] {
  const { id, type, value, check } = assertion;
  const own = id.replace(`case-${owner.id}-`, "");
  const asked =
    type === null
      ? `"${check}"`
      : isAction(assertion)
        ? describeAssertion(assertion)
        : `${type} ${JSON.stringify(value)}`;
  return [...(/^\d+$/.test(own) ? [] : [own]), shorten(asked, 200)];
}

export function isJudged({ type }: Assertion): boolean {
  return type === null;
}

export function rubricsOf(skill: string, checklist: readonly Assertion[], cases: readonly Case[]): Rubric[] {
  const judged = [...checklist, ...cases.flatMap((each) => checksOn([], each))].filter(isJudged);
  return [...new Set(judged.map(({ id }) => id))].map((id) => ({
    skill,
    id,
    checks: judged.flatMap((each) => (each.id === id ? (each.check ?? []) : [])),
  }));
}

import { type Assertion, type AssertionResult, describeAssertion, isAction, scoreOutput } from "#core/checks";
import type { Case } from "#core/formats";
import { shorten } from "#core/text";
import { agreementOn, type Rubric } from "./agreement.js";
import type { Panel, Question } from "./judge.js";

/** One case's own assertions have too few outputs to test, so those of all cases are pooled under these two ids. */
const EXPECTATIONS = "(expectations)";
const CASE_CHECKS = "(case checks)";

/** An assertion, under the id that it is tallied by. */
export function checksOn(checklist: readonly Assertion[], { assertions, unshown = [] }: Case): Assertion[] {
  return [
    ...checklist.filter(({ id }) => !unshown.includes(id)),
    ...assertions.map((each) => ({ ...each, id: isJudged(each) ? EXPECTATIONS : CASE_CHECKS })),
  ];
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

export interface Scored {
  results: AssertionResult[];
  /** Why the output should be scored again later, if it should. */
  outage?: string | undefined;
}

/** Scores a real output: by code where that can decide, and otherwise by the judge, if there is one. */
export async function scoreHybrid(
  panel: Panel | undefined,
  skill: string,
  checklist: readonly Assertion[],
  output: string,
  byCode = scoreOutput(checklist, output),
  asked: Pick<Question, "task" | "trace"> = { task: null },
): Promise<Scored> {
  let outage: string | undefined;
  const results = [...byCode];
  for (const [index, assertion] of checklist.entries()) {
    const [rubric] = isJudged(assertion) ? rubricsOf(skill, [assertion], []) : [];
    if (panel === undefined || rubric === undefined) continue;
    const { isOutage, ...judgment } = await panel.rate({ check: assertion.check ?? "", ...asked, output });
    if (isOutage) outage = judgment.reason;
    const isAdvisory = judgment.result !== "error" && !(await agreementOn(panel, rubric)).counts;
    results[index] = { id: assertion.id, ...judgment, ...(isAdvisory ? { advisory: true } : {}) };
  }
  return { results, outage };
}

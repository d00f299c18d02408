import { type Assertion, type AssertionResult, scoreOutput } from "#core/checks";
import { agreementOn } from "./calibration.js";
import { isJudged, rubricsOf } from "./checks.js";
import type { Panel } from "./panel.js";

export interface Scored {
  results: AssertionResult[];
  /** Why the output should be scored again later, if it should. */
  outage?: string | undefined;
}

/** Scores a real output: by code where that can decide, and otherwise by the judge. */
export async function scoreHybrid(
  panel: Panel,
  skill: string,
  checklist: readonly Assertion[],
  output: string,
  byCode = scoreOutput(checklist, output),
): Promise<Scored> {
  let outage: string | undefined;
  const results = [...byCode];
  for (const [index, assertion] of checklist.entries()) {
    const [rubric] = isJudged(assertion) ? rubricsOf(skill, [assertion], []) : [];
    if (rubric === undefined) continue;
    const { isOutage, ...judgment } = await panel.rate({ check: assertion.check ?? "", task: null, output });
    if (isOutage) outage = judgment.reason;
    const isAdvisory = judgment.result !== "error" && !(await agreementOn(panel, rubric)).counts;
    results[index] = { id: assertion.id, ...judgment, ...(isAdvisory ? { advisory: true } : {}) };
  }
  return { results, outage };
}

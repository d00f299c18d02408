import { addDays } from "#core/base";
import { krippendorffAlpha } from "#core/judging";
import { plural } from "#core/text";
import { asOf, type Evidence } from "./evidence.js";
import { type Measured, unmeasured } from "./measured.js";
import { chainsIn, lately, MONTH, percent, rateOf } from "./windows.js";

export const PROVING_DAYS = 7;
/** Chain success moves this much by chance. */
const SLACK = 5;
const FEWEST_CHAINS = 5;

export function chains({ activities, now }: Evidence): Measured {
  const { passed, total } = rateOf(lately(chainsIn(activities), now));
  if (total < FEWEST_CHAINS)
    return unmeasured(
      'Record how five tasks or more end: "darwin activity --outcome", or the Outcome in .agents/PROJECT.md.',
    );
  return {
    value: percent(passed, total),
    basis: `${passed} of ${plural(total, "chain")} succeeded`,
    advice: "Correct the agents whose steps fail.",
  };
}

/** A rubric can be gamed, so a rise counts only after a week in which the chains did no worse. */
export function handoffs(evidence: Evidence): Measured {
  const { activities, now, workspace } = evidence;
  const current = clarity(evidence);
  if (current.total === 0)
    return unmeasured('Record what agents pass on, with "darwin activity --handoff", and set a judge model.');
  const alpha = krippendorffAlpha(activities.flatMap(({ votes }) => (votes ? [votes] : [])));
  if (alpha !== null && alpha < workspace.settings.agreement)
    return unmeasured(`The judge's raters disagree on handoffs (α = ${alpha.toFixed(2)}). Try another judge model.`);
  const weekAgo = asOf(evidence, addDays(now, -PROVING_DAYS));
  const monthAgo = asOf(evidence, addDays(now, -MONTH));
  const hasWorked = chainsIn(activities).some(({ at }) => at > weekAgo.now);
  const isBorneOut = hasWorked && (chains(evidence).value ?? 0) >= (chains(monthAgo).value ?? 0) - SLACK;
  const [claimed, ...earlier] = [evidence, weekAgo, ...(isBorneOut ? [] : [monthAgo])].map((each) => {
    const { passed, total } = clarity(each);
    return percent(passed, total);
  });
  return {
    value: Math.min(...[claimed, ...earlier].filter((value) => typeof value === "number")),
    claimed: claimed ?? null,
    basis: `${current.passed} of ${plural(current.total, "handoff")} judged clear`,
    advice: "Have agents say what was done, what is left, and where the results are.",
  };
}

function clarity({ activities, now }: Evidence): { passed: number; total: number } {
  const judged = lately(
    activities.filter(({ votes }) => votes?.length),
    now,
  );
  return { passed: judged.filter(({ votes }) => votes?.[0]).length, total: judged.length };
}

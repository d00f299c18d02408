import { chanceOfFewerPasses } from "#core/base";
import type { Assertion } from "#core/checks";
import type { Step } from "#core/traces";
import type { Version } from "./context.js";
import { judgeAction, type Moment } from "./moments.js";
import type { Draw, Replayer } from "./replayer.js";

/** Three of three against none of three just reaches it. */
const HARM_BEYOND_NOISE = 0.05 + 1e-9;
const FRESH_SAMPLES = 3;

export interface Versions {
  current: Version;
  candidate: Version;
}

/**
 * The checks that the candidate breaks at these moments, and the current version doesn't. The candidate meets each once.
 * Only where that looks bad are both sampled, afresh, since a moment that was picked for failing would seem worse again.
 */
export async function brokenChecks(
  replayer: Replayer,
  { current, candidate }: Versions,
  moments: readonly Moment[],
  checks: readonly Assertion[],
): Promise<string[]> {
  const firsts = moments.map((moment) => ({ moment, version: candidate, sample: 0 }));
  const first = await replayer.actions(firsts);
  const suspects = checks.map((check) => ({
    check,
    moments: firsts.flatMap((draw) => {
      // A reply that was an error has shown nothing, so its moment is looked into as well.
      const steps = first.get(draw);
      return steps === undefined || breaks(check, draw.moment, steps) ? draw.moment : [];
    }),
  }));
  const { deterministic } = replayer.model;
  const samples = deterministic ? [0] : Array.from({ length: FRESH_SAMPLES }, (_, index) => -1 - index);
  const draws = [...new Set(suspects.flatMap((each) => each.moments))].flatMap((moment) =>
    [current, candidate].flatMap((version) => samples.map((sample): Draw => ({ moment, version, sample }))),
  );
  const fresh = [...(await replayer.actions(draws))];
  return suspects.flatMap(({ check, moments: own }) => {
    const rateOf = (wanted: Version): { passed: number; total: number } => {
      const taken = fresh.filter(([{ moment, version }]) => version === wanted && own.includes(moment));
      return {
        passed: taken.filter(([{ moment }, steps]) => !breaks(check, moment, steps)).length,
        total: taken.length,
      };
    };
    const [before, after] = [rateOf(current), rateOf(candidate)];
    const isWorse = deterministic
      ? after.passed < before.passed
      : chanceOfFewerPasses(after, before) <= HARM_BEYOND_NOISE;
    return isWorse ? check.id : [];
  });
}

/** To stop and talk, where the agent had done the step well, is harm too. */
function breaks(check: Assertion, moment: Moment, steps: readonly Step[]): boolean {
  const stalls = moment.trace.steps[moment.step]?.type === "tool" && steps.every(({ type }) => type !== "tool");
  return (check.id === moment.check.id && stalls) || judgeAction({ ...moment, check }, steps) === "fail";
}

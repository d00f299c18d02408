import { sum } from "#core/base";
import type { Tally } from "#core/checks";
import type { Production } from "#core/formats";
import type { SkillState } from "#core/records";

export const RUNS_TO_CONVERGE = 3;

/** How a skill does in real use. Sandbox scores never enter here. */
export function productionOf({ runs }: Pick<SkillState, "runs">, threshold: number): Production {
  const { outputs = 0, tallies = [] } = runs.at(-1) ?? {};
  const decided = sum(tallies.map(({ total }) => total));
  const score = decided === 0 ? null : Math.round((100 * sum(tallies.map(({ passed }) => passed))) / decided);
  const failingIn = (all: readonly Tally[]): string[] =>
    all.flatMap(({ id, passed, total }) => (passed < total ? id : []));
  const flawless = runs
    .slice(-RUNS_TO_CONVERGE)
    .filter((run) => run.tallies.length > 0 && failingIn(run.tallies).length === 0);
  const converged = flawless.length === RUNS_TO_CONVERGE;
  const standing =
    score === null ? "unscored" : converged ? "converged" : score < threshold ? "below threshold" : "at threshold";
  return { score, outputs, failing: failingIn(tallies), standing };
}

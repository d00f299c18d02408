import { z } from "zod";
import type { SkillState } from "../evolution/skill-state.js";
import { sum } from "../evolution/statistics.js";
import type { Tally } from "./tally.js";

export const RUNS_TO_CONVERGE = 3;

export const Production = z.object({
  score: z.number().nullable().describe("Of the latest scoring run. Null before any output was scored."),
  outputs: z.int(),
  failing: z.array(z.string()),
  standing: z.enum(["unscored", "below threshold", "at threshold", "converged"]),
});
export type Production = z.infer<typeof Production>;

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

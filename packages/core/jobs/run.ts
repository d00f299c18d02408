import type { Team } from "../teams/team.js";
import { type ScoredOutput, scoreNewOutputs } from "./score.js";
import { type SweepOptions, type SweepResult, sweep } from "./sweep.js";

export interface RunResult extends SweepResult {
  scored: ScoredOutput[];
}

/** The whole loop once. A checklist that scoring can't read is reported by the sweep, as that skill's verdict. */
export async function run(team: Team, options: SweepOptions): Promise<RunResult> {
  const { results, reverts } = await scoreNewOutputs(team, options.skill);
  const swept = await sweep(team, options);
  return { ...swept, scored: results, reverts: [...reverts, ...swept.reverts] };
}

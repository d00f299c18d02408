import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Team } from "#core/teams";
import { ScoredOutput, scoreNewOutputs } from "./score.js";
import { type SweepOptions, SweepResult, sweep } from "./sweep.js";

export const RunResult = SweepResult.extend({ scored: z.array(ScoredOutput) });
export type RunResult = z.infer<typeof RunResult>;

/** The whole loop once. A checklist that scoring can't read is reported by the sweep, as that skill's verdict. */
export async function run(team: Team, options: SweepOptions): Promise<RunResult> {
  // One budget covers the judge's calls in scoring too.
  const shared = { ...options, id: options.id ?? randomUUID() };
  const { results, problems, reverts } = await scoreNewOutputs(team, shared);
  const swept = await sweep(team, shared, reverts);
  for (const { skill, message } of problems)
    if (!swept.skills.some(({ reason }) => reason === message))
      team.progress.warn(`${skill} has outputs that wait to be scored. ${message}`);
  return { ...swept, scored: results, reverts: [...reverts, ...swept.reverts] };
}

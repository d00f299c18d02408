import { judgeBreaker } from "../evolution/breaker.js";
import { getSkillState } from "../evolution/skill-state.js";
import { getTrial } from "../evolution/trial.js";
import { reportTrial, type TrialReport } from "../evolution/trial-report.js";
import { livePromotions } from "../evolution/watch.js";
import type { Team } from "../teams/team.js";
import { restartTrial } from "../workflows/start.js";
import { Workspace } from "../workspace/workspace.js";

/** Reverts each promotion whose breaker has tripped, newest first, and returns them. */
export async function enforceWatches(team: Team): Promise<TrialReport[]> {
  const reverts: TrialReport[] = [];
  for (const skill of (await Workspace.current(team)).skills) {
    const { state } = await getSkillState(team.records, skill.name);
    const tripped = state.promotions.filter((watch) => !watch.alarmed && judgeBreaker(watch).tripped);
    for (const watch of (await livePromotions(team, skill, { ...state, promotions: tripped })).reverse()) {
      const verdict = judgeBreaker(watch);
      const row = await getTrial(team.records, watch.trial);
      if (!verdict.tripped || row.value.revert?.at) continue;
      const revert = {
        by: "breaker" as const,
        reason: verdict.reason,
        errors: verdict.errors,
        at: null,
        failure: null,
      };
      reverts.push(await reportTrial(team, await restartTrial(team, row, { stage: "revert", revert })));
    }
  }
  return reverts;
}

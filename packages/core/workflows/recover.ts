import type { Execution, ResearchExecution } from "#core/base";
import type { Team } from "#core/teams";
import { finishIfDone, startWaitingTrials } from "#core/trials";
import { RESEARCH_STEPS } from "./research-steps.js";
import { STEPS } from "./steps.js";

/**
 * Hears from outside that an execution has ended, because a time-out or an abort runs no Catch. `failure` is one
 * that the workflow itself has not recorded.
 */
export async function afterExecution(team: Team, execution: Execution, failure: string | null): Promise<void> {
  if (failure !== null) await STEPS.RecordFailure(team, { ...execution, failure: { Cause: failure } });
  await finishIfDone(team, execution.trial);
  if (!team.signal.aborted) await startWaitingTrials(team);
}

export async function afterResearch(team: Team, execution: ResearchExecution, failure: string | null): Promise<void> {
  if (failure !== null) await RESEARCH_STEPS.RecordFailure(team, { ...execution, failure: { Cause: failure } });
}

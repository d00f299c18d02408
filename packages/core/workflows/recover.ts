import type { Execution, ResearchExecution } from "#core/base";
import { getTrial, isTesting, toStart, trials } from "#core/records";
import { openResearches } from "#core/research";
import { openRuns, stopIfInterrupted, type Team } from "#core/teams";
import { hasRoom, leasedTrials, leases, releaseIfDone, restartTrial, startTrial } from "#core/trials";
import { RESEARCH_STEPS } from "./research-steps.js";
import { STEPS } from "./steps.js";

/**
 * Hears from outside that an execution has ended, because a time-out or an abort runs no Catch. `failure` is one
 * that the workflow itself has not recorded.
 */
export async function afterExecution(team: Team, execution: Execution, failure: string | null): Promise<void> {
  if (failure !== null) await STEPS.RecordFailure(team, { ...execution, failure: { Cause: failure } });
  await releaseIfDone(team, execution.trial);
  if (!team.signal.aborted) await startWaitingTrials(team);
}

export async function restartStalledTrials(team: Team): Promise<void> {
  for (const id of (await leasedTrials(team)).stalled) {
    stopIfInterrupted(team);
    const row = await getTrial(team.records, id);
    if (row.value.stage === "done") await releaseIfDone(team, id);
    else await restartTrial(team, row);
  }
}

export async function startWaitingTrials(team: Team): Promise<void> {
  const waiting = await trials.follow(team.records, await toStart.list(team.records));
  for (const trial of waiting.sort((a, b) => Number(isTesting(a)) - Number(isTesting(b)))) {
    stopIfInterrupted(team);
    if (isTesting(trial) && !(await hasRoom(team))) return;
    await startTrial(team, trial.id);
  }
}

/** Whether any trial is unfinished with no execution at work on it. */
export async function hasIdleTrials(team: Team): Promise<boolean> {
  return (await leasedTrials(team)).stalled.length + (await toStart.list(team.records, { limit: 1 })).length > 0;
}

/** For a service that has just started, and so knows that nothing is at work whatever the claims say. */
export async function expireClaims({ records }: Team): Promise<void> {
  for (const table of [leases, openRuns, openResearches])
    for (const { id } of await table.list(records)) await records.transact([table.overwrite(id, { until: "" })]);
}

export async function afterResearch(team: Team, execution: ResearchExecution, failure: string | null): Promise<void> {
  if (failure !== null) await RESEARCH_STEPS.RecordFailure(team, { ...execution, failure: { Cause: failure } });
}

import type { Jobs } from "#core/base";
import { restartStalledResearch, stalledResearch } from "#core/jobs/report";
import { due, getLastRuns, type ScheduleSettings, scheduleOf } from "#core/schedule";
import { announceOverdue, overdueEvents, type Team } from "#core/teams";
import { hasIdleTrials, restartStalledTrials, startWaitingTrials } from "#core/workflows";
import { Workspace } from "#core/workspace";

/** One team's turn of the schedule: queues what is due, and takes up whatever a crash or a lost event left undone. */
export async function tick(team: Team, jobs: Jobs, workspace?: Workspace): Promise<void> {
  const settings = scheduleOf(workspace ?? (await Workspace.current(team)));
  for (const { job } of due(settings, await getLastRuns(team.records), team.clock.now())) await jobs.queue(job);
  await restartStalledTrials(team);
  await startWaitingTrials(team);
  await restartStalledResearch(team);
  await announceOverdue(team);
}

/** Whether a tick would do anything. It changes nothing. */
export async function needsTick(team: Team, settings: ScheduleSettings): Promise<boolean> {
  return (
    due(settings, await getLastRuns(team.records), team.clock.now()).length > 0 ||
    (await hasIdleTrials(team)) ||
    (await stalledResearch(team)).length > 0 ||
    (await overdueEvents(team)).length > 0
  );
}

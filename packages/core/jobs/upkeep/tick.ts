import type { Jobs } from "#core/base";
import { resumeResearch } from "#core/jobs/report";
import { due, getLastRuns, type ScheduleSettings, scheduleOf } from "#core/schedule";
import { isDue, migrate, type Task, type TaskKind, tasks } from "#core/store";
import { publishStored, stopIfInterrupted, type Team } from "#core/teams";
import { resumeRevert, resumeTrials } from "#core/trials";
import { Workspace } from "#core/workspace";

type Resume = (team: Team, due: readonly Task[], workspace: Workspace) => Promise<void>;

/** What is done about the due tasks of each kind, in this order. Runs and deliveries are left to a service. */
const RESUME: Partial<Record<TaskKind, Resume>> = {
  trial: resumeTrials,
  revert: oneByOne((team, { subject }, workspace) => resumeRevert(team, workspace, subject)),
  research: oneByOne((team, { subject }) => resumeResearch(team, subject)),
  announce: oneByOne(async (team, { event }) => event && publishStored(team, event)),
};

function oneByOne(resume: (team: Team, task: Task, workspace: Workspace) => Promise<void>): Resume {
  return async (team, due, workspace) => {
    for (const task of due) {
      stopIfInterrupted(team);
      await resume(team, task, workspace);
    }
  };
}

/**
 * One team's turn of the schedule: queues the jobs that are due, and takes up whatever a crash or a lost event left
 * undone. Returns the tasks that it found due.
 */
export async function tick(team: Team, jobs: Jobs): Promise<Task[]> {
  await migrate(team.records);
  const workspace = await Workspace.current(team);
  for (const { job } of due(scheduleOf(workspace), await getLastRuns(team.records), team.clock.now()))
    await jobs.queue(job);
  const found = await dueTasks(team);
  for (const [kind, resume] of Object.entries(RESUME)) {
    const own = found.filter((task) => task.kind === kind);
    if (own.length > 0) await resume(team, own, workspace);
  }
  return found;
}

/** Whether a tick would do anything. It changes nothing. */
export async function needsTick(team: Team, settings: ScheduleSettings): Promise<boolean> {
  return (
    due(settings, await getLastRuns(team.records), team.clock.now()).length > 0 ||
    (await dueTasks(team)).some(({ kind }) => kind in RESUME)
  );
}

async function dueTasks(team: Team): Promise<Task[]> {
  return (await tasks.list(team.records)).flatMap((row) => (isDue(team, row) ? row.value : []));
}

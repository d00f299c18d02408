import { getTrial, isTesting, type Trial, trials } from "#core/records";
import {
  addTask,
  claimTask,
  EXECUTION_MINUTES,
  findTask,
  isClaimed,
  isDue,
  listTasks,
  type Row,
  retryOnConflict,
  tasks,
  tryWrite,
} from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";

// A trial has a task from when it is stored until it is done. The task is claimed when an execution starts.

/**
 * Starts an execution that enters at the trial's stage, unless the trial must wait its turn, and returns the trial as
 * it then stands.
 */
export async function startTrial(team: Team, id: string): Promise<Trial> {
  const trial = await retryOnConflict(async () => {
    const task = await findTask(team.records, "trial", id);
    if (task?.value.claims !== 0) return undefined;
    const { value } = await getTrial(team.records, id);
    // A promotion or a revert calls no model, and never waits.
    if (isTesting(value) && !(await hasRoom(team))) return undefined;
    await team.records.transact([claimTask(team, task, EXECUTION_MINUTES)]);
    return value;
  });
  if (trial) await team.workflows.start(`${id}-${trial.stage}-${trial.attempt}`, { trial: id, attempt: trial.attempt });
  return (await getTrial(team.records, id)).value;
}

/** Moves a trial to another stage, or takes it up where it stopped. The new attempt ends any earlier execution. */
export async function restartTrial(team: Team, row: Row<Trial>, changes: Partial<Trial> = {}): Promise<Trial> {
  const { id } = row;
  const trial = { ...row.value, ...changes, attempt: row.value.attempt + 1 };
  const isOurs = await tryWrite(team.records, [trials.put(id, trial, row), addTask(team, "trial", id)]);
  // Otherwise whoever got there first carries it on.
  return isOurs ? startTrial(team, id) : (await getTrial(team.records, id)).value;
}

/** Starts again each trial whose execution was lost, and then those that wait. */
export async function resumeTrials(team: Team): Promise<void> {
  for (const task of await listTasks(team.records, "trial")) {
    if (task.value.claims === 0 || !isDue(team, task)) continue;
    stopIfInterrupted(team);
    const row = await getTrial(team.records, task.value.subject);
    if (row.value.stage === "done") await finishIfDone(team, row.id);
    else await restartTrial(team, row);
  }
  await startWaitingTrials(team);
}

export async function startWaitingTrials(team: Team): Promise<void> {
  const unclaimed = (await listTasks(team.records, "trial")).flatMap(({ value }) =>
    value.claims ? [] : value.subject,
  );
  const waiting = await trials.findMany(team.records, unclaimed);
  for (const trial of waiting.sort((a, b) => Number(isTesting(a)) - Number(isTesting(b)))) {
    stopIfInterrupted(team);
    if (isTesting(trial) && !(await hasRoom(team))) return;
    await startTrial(team, trial.id);
  }
}

/** A trial that isn't done keeps its task, which is how the tick finds it again. */
export function finishIfDone({ records }: Team, trial: string): Promise<void> {
  return retryOnConflict(async () => {
    const task = await findTask(records, "trial", trial);
    if (task && (await getTrial(records, trial)).value.stage === "done") await records.transact([tasks.delete(task)]);
  });
}

/** The ids of the trials that an execution is at work on. */
export async function runningTrials(team: Team): Promise<string[]> {
  return (await listTasks(team.records, "trial")).flatMap((task) => (isClaimed(team, task) ? task.value.subject : []));
}

async function hasRoom(team: Team): Promise<boolean> {
  return (await runningTrials(team)).length < team.workflows.atOnce;
}

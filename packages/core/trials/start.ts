import { ConflictError } from "#core/base";
import { getTrial, isTesting, type Trial, toStart, trials } from "#core/records";
import { type Row, retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { leasedTrials, leases, renewLease } from "./leases.js";

/**
 * Starts an execution that enters at the trial's stage, unless the trial must wait its turn, and returns the trial as
 * it then stands.
 */
export async function startTrial(team: Team, id: string): Promise<Trial> {
  const trial = await retryOnConflict(async () => {
    const ticket = await toStart.get(team.records, id);
    if (ticket === undefined) return undefined;
    const { value } = await getTrial(team.records, id);
    // A promotion or a revert calls no model, and never waits.
    if (isTesting(value) && !(await hasRoom(team))) return undefined;
    await team.records.transact([toStart.delete(ticket), renewLease(team, id)]);
    return value;
  });
  if (trial) await team.workflows.start(`${id}-${trial.stage}-${trial.attempt}`, { trial: id, attempt: trial.attempt });
  return (await getTrial(team.records, id)).value;
}

/** Moves a trial to another stage, or takes it up where it stopped. The new attempt ends any earlier execution. */
export async function restartTrial(team: Team, row: Row<Trial>, changes: Partial<Trial> = {}): Promise<Trial> {
  const { id } = row;
  const trial = { ...row.value, ...changes, attempt: row.value.attempt + 1 };
  try {
    await team.records.transact([trials.put(id, trial, row), toStart.overwrite(id, id), leases.remove(id)]);
  } catch (error) {
    // Whoever got there first carries it on.
    if (error instanceof ConflictError) return (await getTrial(team.records, id)).value;
    throw error;
  }
  return startTrial(team, id);
}

export async function hasRoom(team: Team): Promise<boolean> {
  return (await leasedTrials(team)).running.length < team.workflows.atOnce;
}

import { ConflictError } from "../errors.js";
import { getTrial, type Trial, trials } from "../evolution/trial.js";
import type { Row } from "../store/table.js";
import type { Team } from "../teams/team.js";

/** Starts an execution that enters at the trial's stage, and returns the trial as it then stands. */
export async function startTrial(team: Team, { id, stage, attempt }: Trial): Promise<Trial> {
  await team.workflows.start(`${id}-${stage}-${attempt}`, { trial: id });
  return (await getTrial(team.records, id)).value;
}

/** Moves a trial to another stage, or takes it up where it stopped, under a new attempt. */
export async function restartTrial(team: Team, row: Row<Trial>, changes: Partial<Trial> = {}): Promise<Trial> {
  const trial = { ...row.value, ...changes, attempt: row.value.attempt + 1 };
  try {
    await team.records.transact([trials.put(row.id, trial, row)]);
  } catch (error) {
    // Whoever got there first carries it on.
    if (error instanceof ConflictError) return (await getTrial(team.records, row.id)).value;
    throw error;
  }
  return startTrial(team, trial);
}

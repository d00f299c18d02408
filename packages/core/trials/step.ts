import { type Stage, type Trial, trials } from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";

/** Does one stage's work, stores the trial, and returns the stage that it is at now. */
export type Step = (team: Team, row: Row<Trial>) => Promise<Stage>;

export async function advance(team: Team, row: Row<Trial>, stage: Stage, changes: Partial<Trial> = {}): Promise<Stage> {
  await team.records.transact([trials.put(row.id, { ...row.value, ...changes, stage }, row)]);
  return stage;
}

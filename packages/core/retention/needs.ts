import type { Records } from "#core/base";
import { outputsByTime, toScore } from "#core/memory";
import { isTesting, isUnfinished, skillStates, type Trial, trials } from "#core/records";
import { listTasks } from "#core/store";
import type { Team } from "#core/teams";
import { targetOf } from "#core/trials";
import { listBackups, Workspace } from "#core/workspace";

const LATEST_BACKUPS = 10;

/** The ids of what is still in use, however old it is. */
export interface Needs {
  /** Runs and research that haven't ended, and the sweeps of trials that haven't. */
  work: ReadonlySet<string>;
  /** Outputs that are listed, wait to be scored, or are among a skill's latest. */
  outputs: ReadonlySet<string>;
  latestBackups: ReadonlySet<string>;
}

export async function needsOf(team: Team): Promise<Needs> {
  const { records } = team;
  const open = [...(await listTasks(records, "run")), ...(await listTasks(records, "research"))];
  const states = await skillStates.list(records);
  return {
    work: new Set([
      ...open.map(({ value }) => value.target),
      ...(await unfinishedTrials(records)).map(({ sweep }) => sweep),
    ]),
    outputs: new Set([
      ...(await outputsByTime.list(records)).map(({ id }) => id.slice(id.indexOf("#") + 1)),
      ...(await toScore.list(records)).map(({ id }) => id),
      ...states.flatMap(({ value }) => value.recent.map(({ output }) => output)),
    ]),
    latestBackups: new Set((await listBackups(team, LATEST_BACKUPS)).map(({ id }) => id)),
  };
}

/** Whether a trial is going to read back replies that it has. One that stopped at an earlier step would ask again. */
export async function isCacheInUse(team: Team): Promise<boolean> {
  for (const trial of await unfinishedTrials(team.records)) {
    if (isTesting(trial)) return true;
    if (trial.resumeAt !== "score" && trial.resumeAt !== "gate") continue;
    if (await targetOf(team.records, await Workspace.current(team), trial)) return true;
  }
  return false;
}

/** Only a skill's latest trial is ever carried on. */
async function unfinishedTrials(records: Records): Promise<Trial[]> {
  const latest = (await skillStates.list(records)).flatMap(({ value }) => value.latestTrial ?? []);
  return (await trials.findMany(records, latest)).filter(isUnfinished);
}

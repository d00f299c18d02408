import { InputError } from "../errors.js";
import { type Rollback, rollbacks } from "../evolution/rollback.js";
import { currentName } from "../evolution/skill-state.js";
import { type Trial, trials, trialsByTime } from "../evolution/trial.js";
import { reportTrial, type TrialReport } from "../evolution/trial-report.js";
import type { Team } from "../teams/team.js";
import { Workspace } from "../workspace/workspace.js";
import { findTrial, isId } from "./decide.js";

export interface History {
  /** Both newest first. */
  trials: TrialReport[];
  rollbacks: Rollback[];
}

export async function history(team: Team, skill: string | undefined, limit: number): Promise<History> {
  const workspace = await Workspace.current(team);
  const name = skill === undefined ? undefined : workspace.skill(skill).name;
  const found = await latestTrials(team, workspace, name, limit, () => true);
  const ids = new Set(found.map(({ id }) => id));
  const logged = await rollbacks.list(team.records, { descending: true, from: found.at(-1)?.createdAt ?? "" });
  return {
    trials: await Promise.all(found.map((trial) => reportTrial(team, trial))),
    rollbacks: logged.map(({ value }) => value).filter(({ trial }) => ids.has(trial)),
  };
}

/** One trial's edit and evidence: the one with this id, a skill's latest, or the latest of all. */
export async function diff(team: Team, target: string | undefined): Promise<TrialReport> {
  const workspace = await Workspace.current(team);
  if (target !== undefined && isId(workspace, target)) return reportTrial(team, (await findTrial(team, target)).value);
  const name = target === undefined ? undefined : workspace.skill(target).name;
  const [trial] = await latestTrials(team, workspace, name, 1, ({ candidates }) => candidates.length > 0);
  if (trial === undefined)
    throw new InputError(`No edit has been proposed${name ? ` for ${name}` : ""} yet. "darwin run" proposes them.`);
  return reportTrial(team, trial);
}

async function latestTrials(
  team: Team,
  workspace: Workspace,
  skill: string | undefined,
  limit: number,
  wanted: (trial: Trial) => boolean,
): Promise<Trial[]> {
  const found: Trial[] = [];
  for (const pointer of await trialsByTime.list(team.records, { descending: true })) {
    if (found.length === limit) break;
    const trial = (await trials.get(team.records, pointer.value))?.value;
    const name = trial && (await currentName(team.records, workspace, trial.skill));
    if (trial && name && wanted(trial) && (skill === undefined || name === skill))
      found.push({ ...trial, skill: name });
  }
  return found;
}

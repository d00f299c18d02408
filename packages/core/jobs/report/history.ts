import { NotFoundError } from "#core/base";
import { isStandingName } from "#core/formats";
import { findTrial, isId } from "#core/jobs/decide";
import { chosenCandidate, type Rollback, rollbacks } from "#core/records";
import { getDocument } from "#core/store";
import type { Team } from "#core/teams";
import { latestTrials, reportTrial, type TrialReport, targetNamed } from "#core/trials";
import { waitingOffer } from "#core/trials/editing";
import { type Example, Examples } from "#core/trials/sandbox";
import { Workspace } from "#core/workspace";

export interface History {
  /** Both newest first. */
  trials: TrialReport[];
  rollbacks: Rollback[];
}

export async function history(team: Team, skill: string | undefined, limit: number): Promise<History> {
  const workspace = await Workspace.current(team);
  const name = skill === undefined ? undefined : (await targetNamed(team.records, workspace, skill)).name;
  const { found } = await latestTrials(team, workspace, { skill: name, limit });
  const ids = new Set(found.map(({ id }) => id));
  const logged = await rollbacks.list(team.records, { descending: true, from: found.at(-1)?.createdAt ?? "" });
  return {
    trials: await Promise.all(found.map((trial) => reportTrial(team, trial))),
    rollbacks: logged.map(({ value }) => value).filter(({ trial }) => ids.has(trial ?? "")),
  };
}

/** One trial's edit and evidence: the one with this id, a skill's latest, or the latest of all. */
export async function diff(team: Team, target: string | undefined): Promise<TrialReport> {
  const workspace = await Workspace.current(team);
  if (target !== undefined && isId(workspace, target)) return reportTrial(team, (await findTrial(team, target)).value);
  const name = target === undefined ? undefined : (await targetNamed(team.records, workspace, target)).name;
  const offer = isStandingName(name) ? await waitingOffer(team, workspace) : undefined;
  if (offer) return reportTrial(team, offer.value);
  const [trial] = (await latestTrials(team, workspace, { skill: name, limit: 1, withEdit: true })).found;
  if (trial === undefined)
    throw new NotFoundError(`No edit has been proposed${name ? ` for ${name}` : ""} yet. "darwin run" proposes them.`);
  return reportTrial(team, trial);
}

/** Empty for an edit that was never run in the sandbox. */
export async function examplesOf(team: Team, id: string): Promise<Example[]> {
  const { examples } = chosenCandidate((await findTrial(team, id)).value) ?? {};
  return examples === undefined ? [] : getDocument(team.blobs, Examples, examples);
}

import { NotFoundError } from "#core/base";
import { isStandingName } from "#core/formats";
import { findTrial, isId } from "#core/jobs/decide";
import { chosenCandidate, type Rollback } from "#core/records";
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

/** One trial's edit and evidence: the one with this id, or a skill's latest. */
export async function diff(team: Team, target: string): Promise<TrialReport> {
  const workspace = await Workspace.current(team);
  if (isId(workspace, target)) return reportTrial(team, (await findTrial(team, target)).value);
  const { name } = await targetNamed(team.records, workspace, target);
  const offer = isStandingName(name) ? await waitingOffer(team, workspace) : undefined;
  if (offer) return reportTrial(team, offer.value);
  const [trial] = (await latestTrials(team, workspace, { skill: name, limit: 1, withEdit: true })).found;
  if (trial === undefined)
    throw new NotFoundError(`No edit has been proposed for ${name} yet. "darwin run" proposes them.`);
  return reportTrial(team, trial);
}

/** Empty for an edit that was never run in the sandbox. */
export async function examplesOf(team: Team, id: string): Promise<Example[]> {
  const { examples } = chosenCandidate((await findTrial(team, id)).value) ?? {};
  return examples === undefined ? [] : getDocument(team.blobs, Examples, examples);
}

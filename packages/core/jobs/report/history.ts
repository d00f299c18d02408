import { NotFoundError } from "#core/base";
import { isStandingName } from "#core/formats";
import { findTrial, isId } from "#core/jobs/decide";
import { chosenCandidate, type Rollback } from "#core/records";
import { getDocument } from "#core/store";
import type { Team } from "#core/teams";
import { latestTrials, reportTrial, type TrialReport, targetNamed } from "#core/trials";
import { waitingOffer } from "#core/trials/editing";
import { bestExamples, casesOf, type Example, Examples, openSetup, pair } from "#core/trials/sandbox";
import { readText, Workspace } from "#core/workspace";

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

/** Empty for an edit that was never run in the sandbox. Those of traces last only while the traces and replies are stored. */
export async function examplesOf(team: Team, id: string): Promise<Example[]> {
  const trial = (await findTrial(team, id)).value;
  const candidate = chosenCandidate(trial);
  if (candidate?.examples === undefined) return [];
  const stored = await getDocument(team.blobs, Examples, candidate.examples);
  if (trial.traces.length === 0) return stored;
  const setup = await openSetup(team, trial);
  const versions = { current: setup.file.text, candidate: await readText(team.blobs, candidate.content) };
  const evaluation = { ...versions, cases: casesOf(setup, candidate.cases), samples: 1 };
  const { ofEndUsers } = await pair(setup.evaluator, evaluation, await setup.evaluator.agreements());
  return bestExamples([...stored, ...ofEndUsers]);
}

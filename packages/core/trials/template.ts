import { chosenCandidate, type Trial } from "#core/records";
import type { Team } from "#core/teams";
import { changeOfVariables } from "#core/text";
import { isTemplate } from "#core/trials/sandbox";
import { readText, type Skill, type Workspace } from "#core/workspace";
import { hasSessions } from "./canary.js";

/** An application may have begun to use the skill while its edit waited. */
export async function isTemplateNow(team: Team, workspace: Workspace, skill: Skill, trial: Trial): Promise<boolean> {
  if (trial.isTemplate) return true;
  return hasSessions(trial) && isTemplate(team, workspace, skill, []);
}

/** Why an application can't be served the trial's edit, as words that follow "It". */
export async function whyUnservable(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  trial: Trial,
): Promise<string | undefined> {
  const candidate = chosenCandidate(trial);
  if (!candidate || !(await isTemplateNow(team, workspace, skill, trial))) return undefined;
  return changeOfVariables(await readText(team.blobs, trial.base), await readText(team.blobs, candidate.content));
}

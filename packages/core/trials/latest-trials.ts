import { currentName, type Trial, trials, trialsByTime } from "#core/records";
import type { Team } from "#core/teams";
import type { Workspace } from "#core/workspace";

interface TrialSearch {
  skill: string | undefined;
  limit: number;
  withEdit?: boolean;
  where?(trial: Trial): boolean;
  cursor?: string | undefined;
}

/** Newest first, with each one's place in the list to go on from. */
export async function latestTrials(
  team: Team,
  workspace: Workspace,
  { skill, limit, withEdit, where = () => true, cursor }: TrialSearch,
): Promise<{ found: Trial[]; cursors: string[] }> {
  const [found, cursors]: [Trial[], string[]] = [[], []];
  for (const pointer of await trialsByTime.list(team.records, { descending: true, cursor })) {
    if (found.length === limit) break;
    const trial = await trials.find(team.records, pointer.value);
    const name = trial && (await currentName(team.records, workspace, trial.skill));
    if (
      !trial ||
      !name ||
      !where(trial) ||
      (withEdit && trial.candidates.length === 0) ||
      (skill !== undefined && name !== skill)
    )
      continue;
    found.push(trial.kind === "instructions" ? trial : { ...trial, skill: name });
    cursors.push(pointer.id);
  }
  return { found, cursors };
}

import { NO_MODEL } from "#core/base";
import { type Correction, corrections, type Ending, getSkillState, hasWinner, rules, type Trial } from "#core/records";
import type { Team } from "#core/teams";
import { casesOf, endpointOf, type TestSetup } from "#core/trials/sandbox";

/** Half are held out, and an edit by the editor must win six of those. */
export const ENOUGH_CASES = 12;

/** Whether a trial leaves a correction that the skill's checks may not catch, or had too few cases to decide. */
export async function isWorthDrafting(team: Team, trial: Trial, setup: TestSetup, ending: Ending): Promise<boolean> {
  const models = [setup.sandbox.model.name, setup.editor.model.name];
  if (trial.kind !== "edit" || ending.verdict === "rejected" || models.includes(NO_MODEL)) return false;
  const { drafted } = (await getSkillState(team.records, trial.skill)).state;
  const fresh = await corrections.getMany(
    team.records,
    trial.evidence.filter((id) => !drafted.includes(id)),
  );
  const persons = fresh.filter(({ value }) => value.source === "person");
  // Its traces are its cases, so all that it can lack is a check.
  if (setup.traces.length > 0) {
    const uncaught = persons.flatMap(({ value }) => (isCaught(trial, value) ? [] : (value.consolidated?.rules ?? [])));
    return (
      uncaught.length > 0 && (await endpointOf(team, setup, await rules.findMany(team.records, uncaught))).length === 0
    );
  }
  if (ending.needsTools) return persons.length > 0 && !setup.editor.model.standIn;
  if (!hasWinner(trial))
    return persons.length > 0 || (fresh.length > 0 && casesOf(setup, [...setup.cases.keys()]).length < ENOUGH_CASES);
  return persons.some(({ value }) => !isCaught(trial, value));
}

/** A rule that a gain needed has shown that the checks catch its mistake. */
export function isCaught(trial: Trial, { consolidated }: Correction): boolean {
  const needed = trial.candidates.flatMap(({ decision, rules }) => (decision?.finding === "better" ? rules : []));
  return consolidated?.rules.some((id) => needed.includes(id)) ?? false;
}

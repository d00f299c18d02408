import { type GuardReport, heldCorrections } from "#core/memory";
import { actions, chosenCandidate, corrections, proposals, rules, type Trial, trials } from "#core/records";
import type { Team } from "#core/teams";
import { oneLine, plural, shorten } from "#core/text";
import { rulesBehind } from "#core/trials";
import { drafts } from "#core/trials/drafting";

const LENGTH = 1000;

/** What an id stands for, in a person's words. Empty for one that is gone, such as a rule that was forgotten. */
export async function subjectOf(team: Team, id: string, guards: readonly GuardReport[]): Promise<string> {
  return shorten(oneLine((await wordsOf(team, id, guards)) ?? ""), LENGTH);
}

async function wordsOf(team: Team, id: string, guards: readonly GuardReport[]): Promise<string | null | undefined> {
  const { records } = team;
  switch (id.slice(0, 2)) {
    case "r-":
      return (await rules.find(records, id))?.text;
    case "p-":
      return (await proposals.find(records, id))?.rule;
    case "g-":
      return guards.find((guard) => guard.id === id)?.name;
    case "h-":
      return (await heldCorrections.find(records, id))?.error;
    case "c-": {
      const correction = await corrections.find(records, id);
      return correction?.error ?? correction?.fix ?? correction?.title;
    }
    case "d-": {
      const draft = await drafts.find(records, id);
      return draft && `Checks for testing edits to ${draft.skill}`;
    }
    case "a-": {
      const action = await actions.find(records, id);
      return action?.detail.kind === "promotion" ? wordsOf(team, action.detail.trial, guards) : action?.title;
    }
    default: {
      const trial = await trials.find(records, id);
      return trial && subjectOfEdit(trial);
    }
  }
}

function subjectOfEdit(trial: Trial): string {
  const candidate = chosenCandidate(trial);
  const [first, ...others] = trial.rules.filter(({ id }) => !candidate || rulesBehind(trial, candidate).includes(id));
  if (first === undefined || trial.prunes) return candidate?.diagnosis || `An edit to ${trial.skill}`;
  return others.length > 0 ? `${first.text} And ${plural(others.length, "more rule")}.` : first.text;
}

import type { Records } from "#core/base";
import type { Evidence } from "#core/fitness";
import { type Action, actionIdOf, chosenCandidate, newAction, ofKind, type Trial, trials } from "#core/records";

/** The trial workflow makes promotions and reverts. Here each gets its action, or the news of its revert. */
export function followPromotions({ trials: all, states, actions }: Evidence): Action[] {
  const watches = [...states].flatMap(([name, { promotions }]) => promotions.map((watch) => ({ ...watch, name })));
  const known = new Map(ofKind(actions, "promotion").map((action) => [action.id, action]));
  return all.flatMap((trial) => {
    const watch = watches.find((each) => each.trial === trial.id);
    if (trial.promotedAt === null || watch?.awaitsMerge) return [];
    const action = { ...(known.get(actionIdOf(trial)) ?? actionFor(trial, watch?.liveAt ?? trial.promotedAt)) };
    if (watch) action.agent = watch.name;
    return following(action, trial);
  });
}

/** Actions as they stand now. A stored one learns of its edit's revert only at the next verification. */
export async function withReverts(records: Records, stored: readonly Action[]): Promise<Action[]> {
  const promotions = ofKind(stored, "promotion");
  const found = await trials.findMany(records, [...new Set(promotions.map(({ detail }) => detail.trial))]);
  const byAction = new Map(found.map((trial) => [actionIdOf(trial), trial]));
  return stored.map((action) => {
    const trial = byAction.get(action.id);
    return trial ? following(action, trial) : action;
  });
}

function following(action: Action, { revert, secondLook }: Trial): Action {
  if (revert?.at) return { ...action, state: "rolled-back", endedAt: revert.at, outcome: revert.reason };
  if (action.state === "rolled-back" && secondLook?.outcome === "put-back")
    return { ...action, state: "live", endedAt: null, outcome: null };
  return revert?.kept ? { ...action, isKept: true } : action;
}

function actionFor(trial: Trial, liveAt: string): Action {
  const { id, kind, skill, reason } = trial;
  return newAction(
    {
      id: actionIdOf(trial),
      title: `${kind === "new-skill" ? "New skill" : "Promotion"} ${id}: ${skill}`,
      why: [chosenCandidate(trial)?.diagnosis ?? [], reason].flat().join(" "),
      agent: skill,
      detail: { kind: "promotion", trial: id },
    },
    liveAt,
  );
}

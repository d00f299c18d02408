import type { Evidence } from "#core/fitness";
import { type Action, actionIdOf, chosenCandidate, newAction, ofKind, type Trial } from "#core/records";

/** The trial workflow makes promotions and reverts. Here each gets its action, or the news of its revert. */
export function followPromotions({ trials, states, actions }: Evidence): Action[] {
  const watches = [...states].flatMap(([name, { promotions }]) => promotions.map((watch) => ({ ...watch, name })));
  const known = new Map(ofKind(actions, "promotion").map((action) => [action.id, action]));
  return trials.flatMap((trial) => {
    const watch = watches.find((each) => each.trial === trial.id);
    if (trial.promotedAt === null || watch?.awaitsMerge) return [];
    const action = { ...(known.get(actionIdOf(trial)) ?? actionFor(trial, watch?.liveAt ?? trial.promotedAt)) };
    if (watch) action.agent = watch.name;
    if (!trial.revert?.at && action.state === "rolled-back" && trial.secondLook?.outcome === "put-back")
      return { ...action, state: "live" as const, endedAt: null, outcome: null };
    if (!trial.revert?.at) return trial.revert?.kept ? { ...action, isKept: true } : action;
    return { ...action, state: "rolled-back" as const, endedAt: trial.revert.at, outcome: trial.revert.reason };
  });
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

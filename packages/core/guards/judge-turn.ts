import { STANDING_CHECKLIST } from "#core/formats";
import { type Step, startsTurn } from "#core/traces";
import type { Guard } from "./guard.js";
import { aboutNow, checkSteps, NO_HISTORY, type Objection } from "./judge-call.js";

/** Judges the actions of the turn that has just ended. What an earlier turn left undone, or in doubt, is not raised again. */
export function judgeTurn(guards: readonly Guard[], history?: readonly Step[]): Objection[] {
  return guards.flatMap((guard): Objection | [] => {
    if (!history) return { guard, isBroken: false, doubt: NO_HISTORY };
    // A skill's checklist is about the turn that used it, as it is when that turn is scored.
    const steps = history.slice(guard.checklist === STANDING_CHECKLIST ? 0 : turnStart(history));
    const { failures, reason } = checkSteps(guard, steps);
    const failure = failures.findLast(({ step }) => step >= turnStart(steps));
    if (failure) return { guard, isBroken: true, evidence: failure.text };
    if (failures.length > 0 || !reason) return [];
    const isNew = checkSteps(guard, steps.slice(0, turnStart(steps))).reason !== reason;
    return isNew ? { guard, isBroken: false, doubt: aboutNow(reason) } : [];
  });
}

function turnStart(steps: readonly Step[]): number {
  return Math.max(steps.findLastIndex(startsTurn), 0);
}

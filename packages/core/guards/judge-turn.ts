import { STANDING_CHECKLIST } from "#core/formats";
import { type Step, startsTurn } from "#core/traces";
import type { Guard } from "./guard.js";
import { aboutNow, checkSteps, NO_HISTORY, type Objection } from "./judge-call.js";

/** Judges the actions of the turn that has just ended. What an earlier turn left undone doesn't hold this one up. */
export function judgeTurn(guards: readonly Guard[], history?: readonly Step[]): Objection[] {
  return guards.flatMap((guard): Objection | [] => {
    if (!history) return { guard, isBroken: false, doubt: NO_HISTORY };
    // A skill's checklist is about the turn that used it, as it is when that turn is scored.
    const steps = history.slice(guard.checklist === STANDING_CHECKLIST ? 0 : turnStart(history));
    const { failures, reason } = checkSteps(guard, steps);
    const failure = failures.findLast(({ step }) => step >= turnStart(steps));
    if (failure) return { guard, isBroken: true, evidence: failure.text };
    return failures.length === 0 && reason && hasCalls(steps)
      ? { guard, isBroken: false, doubt: aboutNow(reason) }
      : [];
  });
}

function turnStart(steps: readonly Step[]): number {
  return Math.max(steps.findLastIndex(startsTurn), 0);
}

function hasCalls(steps: readonly Step[]): boolean {
  return steps.slice(turnStart(steps)).some(({ type }) => type === "tool");
}

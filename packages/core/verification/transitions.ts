import { contentId, daysFrom } from "#core/base";
import { detectPhase, type Evidence, MONTH } from "#core/fitness";
import { type Action, currentTransition, newAction, ofKind } from "#core/records";

/** Signals that nobody has renewed for this long no longer say what phase the project is in. */
const SIGNALS_HOLD_DAYS = 14;

/** A new phase counts when it wins outright, or is on top twice running. */
export function proposeTransition({ project: { signals, earlierTop }, agents, actions, now }: Evidence): Action[] {
  if (signals === null || daysFrom(signals.gatheredAt, now) > SIGNALS_HOLD_DAYS) return [];
  const { verdict, top: to, confidence, held } = detectPhase(signals);
  const from = currentTransition(actions, now)?.detail.to ?? null;
  if (to === null || to === from || !(verdict === to || (verdict === "MIXED" && earlierTop === to))) return [];
  const wasUndone = ofKind(actions, "phase").some(
    ({ detail, state, endedAt }) =>
      detail.to === to && state === "rolled-back" && daysFrom(endedAt ?? now, now) <= MONTH,
  );
  const given = {
    id: contentId("a", "phase", to, ofKind(actions, "phase").filter(({ detail }) => detail.to === to).length),
    title: from ? `Phase: ${from} → ${to}` : `Phase: ${to}`,
    why: `Signs of ${to}: ${held.join("; ")}.`,
    agent: null,
    detail: {
      kind: "phase" as const,
      from,
      to,
      confidence,
      steers: from !== null && agents.some(({ declared }) => declared.leads?.includes(to)),
    },
  };
  return wasUndone ? [] : [newAction(given, now)];
}

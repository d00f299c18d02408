import { daysFrom } from "#core/base";
import type { Phase } from "#core/formats";
import { currentTransition, isInForce } from "#core/records";
import { plural } from "#core/text";
import { isSame } from "./agents.js";
import { type Evidence, since } from "./evidence.js";
import { listed, type Measured, unmeasured } from "./measured.js";
import { percent, QUARTER } from "./windows.js";

export const PROMPT_INVOCATIONS = 2;
const LOSS_AN_INVOCATION = 5;
const DAYS_TO_DECIDE = 14;

/** An override is stale once the phase that it was made for has passed. */
export function overrides(evidence: Evidence): Measured {
  const { actions, now } = evidence;
  const phase = currentTransition(actions, now)?.detail.to;
  const live = actions.flatMap((action) =>
    action.detail.kind === "override" && isInForce(action, now) ? action.detail : [],
  );
  if (live.length === 0) return unmeasured("No override is in force.");
  const fresh = live.filter((each) => each.phase === phase).length;
  return {
    value: percent(fresh, live.length),
    basis: `${fresh} of ${plural(live.length, "override")} made for the present phase`,
    advice: '"darwin verify" renews them.',
  };
}

export function response(evidence: Evidence): Measured {
  const transition = currentTransition(evidence.actions, evidence.now);
  const isRecent = transition?.liveAt && transition.detail.from && daysFrom(transition.liveAt, evidence.now) <= QUARTER;
  const shift = isRecent ? shiftAfter(evidence, transition.liveAt ?? "", transition.detail.to) : undefined;
  if (!shift || shift.leaders.length === 0 || (shift.first === null && shift.uses <= PROMPT_INVOCATIONS))
    return unmeasured("It needs a change of phase, an agent that leads the new one, and some use since.");
  const waited = shift.first ?? shift.uses + 1;
  return {
    value: Math.max(0, 100 - LOSS_AN_INVOCATION * Math.max(0, waited - PROMPT_INVOCATIONS)),
    basis: shift.first
      ? `use ${waited} after the change was a leading agent's`
      : `no leading agent in ${plural(shift.uses, "use")}`,
    advice: `Use ${listed(shift.leaders)} sooner.`,
  };
}

/** Which use since a time was the first by an agent that leads the phase. */
export function shiftAfter(
  { agents, uses }: Evidence,
  time: string,
  phase: Phase,
): { leaders: string[]; first: number | null; uses: number } {
  const leaders = agents.filter(({ declared }) => declared.leads?.includes(phase)).map(({ name }) => name);
  const after = since(uses, time);
  const led = after.find(({ agent }) => leaders.some((name) => isSame(name, agent)));
  // The log's rows of one day have no order.
  const index = after.findIndex(({ at }) => at === led?.at);
  return { leaders, first: index < 0 ? null : index + 1, uses: after.length };
}

/** A gap is what discovery proposed a skill for. One that a person turned down was none. */
export function gaps({ trials, now }: Evidence): Measured {
  const filled = new Map<string, boolean>();
  for (const { kind, skill, createdAt, promotedAt, verdict, revert } of trials) {
    const age = daysFrom(createdAt, now);
    if (kind !== "new-skill" || verdict === "rejected" || revert?.at || age < 0 || age > QUARTER) continue;
    const isFilled = promotedAt !== null && promotedAt < now;
    if (isFilled || age > DAYS_TO_DECIDE) filled.set(skill, isFilled || (filled.get(skill) ?? false));
  }
  if (filled.size === 0) return unmeasured('No gap has been found. "darwin discover" looks for them.');
  const open = [...filled].flatMap(([name, isFilled]) => (isFilled ? [] : name));
  return {
    value: percent(filled.size - open.length, filled.size),
    basis: `${filled.size - open.length} of ${plural(filled.size, "gap")} filled`,
    advice: `Decide on the proposed ${listed(open)}.`,
  };
}

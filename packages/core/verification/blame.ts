import { addDays, addMinutes, daysFrom, earlier, wallClock } from "#core/base";
import { asOf, compare, describeFall, type Evidence, isRegression, isSame, MONTH, measure } from "#core/fitness";
import { type Action, type Change, isInForce, isKind } from "#core/records";
import { CHANCE, chainFailures, couldExplain, signOfHarm } from "./harm.js";

const BLAME_DAYS = 7;

export interface Blame {
  action: Action;
  reason: string;
  /** The evidence points to this action, and to no other in its place. */
  isClear: boolean;
}

export function suspectsOf(evidence: Evidence, fall: Change): Action[] {
  return evidence.actions.filter(
    (each) =>
      isInForce(each, evidence.now) && evidence.now <= endOfWeek(each, evidence) && couldExplain(each, evidence, fall),
  );
}

/** The actions that may have done harm, newest first. */
export function blame(evidence: Evidence): Blame[] {
  const found = evidence.actions.toReversed().flatMap((action): Blame[] => {
    const { liveAt, isKept } = action;
    if (!isInForce(action, evidence.now) || isKept || daysFrom(liveAt ?? "", evidence.now) > MONTH) return [];
    const fall = fallAfter(action, evidence);
    const sign = fall ? signOfHarm(action, evidence, fall) : chainFailures(action, evidence, CHANCE.byItself);
    const reason = [fall && describeFall(fall), sign].filter(Boolean).join(", and ");
    return reason === "" || (!fall && isKind(action, "card", "brief"))
      ? []
      : [{ action, reason, isClear: sign !== null }];
  });
  const hasRival = ({ action }: Blame): boolean =>
    found.some(
      ({ isClear, action: other }) =>
        isClear &&
        other.detail.kind !== action.detail.kind &&
        (isSame(other.agent, action.agent) || isKind(action, "card", "brief")),
    );
  return found.map((each) => ({ ...each, isClear: each.isClear && !hasRival(each) }));
}

/** A fall in its first week that it could explain and that has lasted, even if nothing ran until later. */
function fallAfter(action: Action, evidence: Evidence): Change | null {
  const { before, checks } = action;
  const end = earlier(endOfWeek(action, evidence), evidence.now);
  if (before === null || (end < evidence.now && checks[1]?.status === "passed")) return null;
  const fall = lastingFall(action, asOf(evidence, end));
  return fall && (end === evidence.now || lastingFall(action, evidence)) ? fall : null;
}

export function lastingFall(action: Action, evidence: Evidence): Change | null {
  const change = action.before && compare(action.before, measure(evidence));
  return change && isRegression(change.efs) && couldExplain(action, evidence, change) ? change : null;
}

/** The last minute of the seventh day after the one on which it took effect. */
function endOfWeek({ liveAt, createdAt }: Action, { workspace }: Evidence): string {
  const time = addDays(liveAt ?? createdAt, BLAME_DAYS);
  const [hours = 0, minutes = 0] = wallClock(time, workspace.timeZone).slice(-5).split(":").map(Number);
  return addMinutes(time, (23 - hours) * 60 + 59 - minutes);
}

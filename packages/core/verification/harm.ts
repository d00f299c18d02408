import { addDays, chanceOfFewerPasses } from "#core/base";
import { tallyOf } from "#core/checks";
import {
  type Activity,
  chainsIn,
  DIMENSIONS,
  type Evidence,
  isSame,
  madeBy,
  QUARTER,
  rateOf,
  since,
  talliesOf,
} from "#core/fitness";
import { AFFINITY } from "#core/formats";
import { type Action, type Change, type Dimension, isKind, type Kind, ofKind } from "#core/records";
import { plural, topicsOf } from "#core/text";

/** The most that chance may explain. By itself a sign is looked at every day, so it must be clearer. */
export const CHANCE = { besideAFall: 0.025, byItself: 0.002, besideOthers: 0.1 };
const SEVERAL = 3;
const ENOUGH_TO_COMPARE = 5;
/** What an override is held to in a team that recorded no outcomes before it. */
const WITH_NO_HISTORY = { passed: 18, total: 20 };
const BORDERLINE_CONFIDENCE = 0.7;

/** Nothing that Darwin does makes a team less busy, so a fall in Activity is never put down to an action. */
const AFFECTS: Readonly<Record<Kind, readonly Dimension[]>> = {
  promotion: ["quality", "coherence"],
  override: ["coherence", "quality", "coverage"],
  card: ["quality", "coherence"],
  brief: ["quality", "coherence"],
  sunset: ["coverage", "coherence"],
  phase: ["adaptability", "coherence"],
};

/** Whether this kind of action bears on the dimension that did most of the falling. */
export function couldExplain(action: Action, evidence: Evidence, { fell }: Change): boolean {
  const { detail } = action;
  if (detail.kind === "phase" && !detail.steers) return false;
  // Advice bears only on the agents that get it.
  if (isKind(action, "card", "brief") && chainFailures(action, evidence, CHANCE.besideAFall) === null) return false;
  const share = ({ dimension, by }: Change["fell"][number]): number => by * DIMENSIONS[dimension].weight;
  const [most] = fell.toSorted((a, b) => share(b) - share(a));
  return most !== undefined && AFFECTS[detail.kind].includes(most.dimension);
}

/** Several chain failures that trace to the action, and are more than chance. */
export function chainFailures(action: Action, evidence: Evidence, chance: number): string | null {
  const { traced, references } = tracedTo(action, evidence);
  const rate = rateOf(chainsIn(traced));
  const failures = rate.total - rate.passed;
  const usual = references.map((each) => rateOf(chainsIn(each))).filter(({ total }) => total >= ENOUGH_TO_COMPARE);
  if (usual.length === 0 && isKind(action, "override")) usual.push(WITH_NO_HISTORY);
  // The second comparison only rules out a bad week for everyone.
  const isClear =
    usual.length > 0 &&
    usual.every(
      (reference, index) => chanceOfFewerPasses(rate, reference) <= (index === 0 ? chance : CHANCE.besideOthers),
    );
  return failures >= SEVERAL && isClear ? `${plural(failures, "chain failure")} in ${rate.total} trace to it` : null;
}

/** What points to the action, given that the EFS has fallen. */
export function signOfHarm(action: Action, evidence: Evidence, fall: Change): string | null {
  const failures = chainFailures(action, evidence, CHANCE.besideAFall);
  if (isKind(action, "promotion")) return failures ?? worseOutputs(action, evidence);
  if (isKind(action, "sunset")) return missedWork(action, evidence);
  const isOffTheMark =
    isKind(action, "phase") &&
    action.detail.confidence < BORDERLINE_CONFIDENCE &&
    fall.fell[0]?.dimension === "adaptability";
  return isOffTheMark ? "its confidence was borderline, and the agents that lead it are not used" : failures;
}

export function worseOutputs({ agent, liveAt }: Action, { outputs, actions }: Evidence): string | null {
  const own = madeBy(outputs, agent);
  const times = ofKind(actions, "promotion").flatMap((each) => (isSame(each.agent, agent) ? (each.liveAt ?? []) : []));
  const earlier = own.filter(({ at }) => at <= (liveAt ?? ""));
  // It answers for what it changed, and not for an edit that came just before it.
  const sinceLast = since(earlier, times.findLast((time) => time < (liveAt ?? "")) ?? "");
  const before = talliesOf(sinceLast.length >= ENOUGH_TO_COMPARE ? sinceLast : earlier);
  const after = talliesOf(since(own, liveAt ?? ""));
  const worse = after.find(
    (now) => chanceOfFewerPasses(now, tallyOf(before, now.id)) <= CHANCE.besideAFall / after.length,
  );
  return worse ? `${worse.total - worse.passed} of ${plural(worse.total, "output")} since fail ${worse.id}` : null;
}

/** Tasks of a retired agent's types that no agent has done since, or calls for the agent itself. */
export function missedWork(action: Action, { activities, routings }: Evidence): string | null {
  if (!isKind(action, "sunset")) return null;
  const { description, taskTypes } = action.detail;
  const topics = new Set(topicsOf(`${action.agent} ${description}`));
  const isItsKind = ({ taskType, task = "" }: { taskType: string | null; task?: string }): boolean =>
    taskTypes.includes(taskType ?? "") || topicsOf(task).filter((topic) => topics.has(topic)).length > 1;
  const missed = since([...activities, ...routings], action.liveAt ?? "").filter((each) =>
    each.agent === null ? isItsKind(each) : isSame(each.agent, action.agent),
  );
  return missed.length > 0 ? `it has been missed for ${plural(missed.length, "task")}` : null;
}

/** The work that the action shaped, and what to compare it with: earlier work, and other work at the same time. */
function tracedTo(
  action: Action,
  { activities, routings }: Evidence,
): { traced: Activity[]; references: Activity[][] } {
  const liveAt = action.liveAt ?? "";
  const before = since(activities, addDays(liveAt, -QUARTER)).filter(({ at }) => at <= liveAt);
  const after = since(activities, liveAt);
  const rerouted = new Map(routings.filter(({ overrides }) => overrides.length > 0).map((each) => [each.id, each]));
  const isRaised = isKind(action, "override") && AFFINITY[action.detail.level] > AFFINITY[action.detail.from];
  const isByAgent = isKind(action, "promotion", "card", "brief") || (isRaised && since(routings, liveAt).length === 0);
  const agents = isKind(action, "card", "brief") ? action.detail.agents : [action.agent];
  const isOwn = ({ agent }: Activity): boolean => agents.some((each) => isSame(each, agent));
  const isTraced = (activity: Activity): boolean => {
    const decision = rerouted.get(activity.routing ?? "");
    if (isByAgent) return !decision && isOwn(activity);
    return decision?.overrides.includes(action.id) === true && isSame(activity.agent, decision.agent);
  };
  const traced = after.filter(isTraced);
  return { traced, references: [isByAgent ? before.filter(isOwn) : before, after.filter((each) => !isTraced(each))] };
}

import type { Measurement } from "#core/records";
import type { Activity } from "./activity.js";
import { journals, rate, used } from "./activity-score.js";
import { gaps, overrides, response } from "./adaptability-score.js";
import { isSame } from "./agents.js";
import { chains, handoffs } from "./coherence-score.js";
import { served } from "./coverage-score.js";
import type { Evidence } from "./evidence.js";
import type { Measured } from "./measured.js";
import { health, progress, uncorrected } from "./quality-score.js";
import { measurementOf } from "./reading.js";
import { dimensionsOf, efsOf, kept, type Part, type Values } from "./score.js";

export function measureParts(all: Evidence): Record<Part, Measured> {
  const evidence = withoutRolledBack(all);
  return {
    served: served(evidence),
    chains: chains(evidence),
    handoffs: handoffs(evidence),
    used: used(evidence),
    rate: rate(evidence),
    journals: journals(evidence),
    progress: progress(evidence),
    uncorrected: uncorrected(evidence),
    health: health(evidence),
    overrides: overrides(evidence),
    response: response(evidence),
    gaps: gaps(evidence),
  };
}

/** The EFS at the evidence's own time. */
export function measure(evidence: Evidence, parts = measureParts(evidence)): Measurement {
  const entries = Object.entries(parts);
  const valuesBy = (pick: (part: Measured) => number | null): Values =>
    Object.fromEntries(entries.map(([name, part]) => [name, pick(part)]));
  const [proven, claimed] = [valuesBy(({ value }) => value), valuesBy((part) => part.claimed ?? part.value)];
  const lift = kept((efsOf(dimensionsOf(claimed)) ?? 0) - (efsOf(dimensionsOf(proven)) ?? 0));
  const byAgent = Object.fromEntries(entries.flatMap(([name, part]) => (part.byAgent ? [[name, part.byAgent]] : [])));
  return measurementOf(proven, byAgent, Math.max(0, lift));
}

/** The EFS is of the team as it is now set up, so the results of what has been rolled back are left out. */
function withoutRolledBack(evidence: Evidence): Evidence {
  const { undone, actions, routings } = evidence;
  const gone = new Set(actions.flatMap(({ id, state }) => (state === "rolled-back" ? id : [])));
  const misrouted = new Set(
    routings.flatMap(({ id, overrides }) => (overrides.some((each) => gone.has(each)) ? id : [])),
  );
  const stands = ({ agent, at }: { agent: string | null; at: string }): boolean =>
    !undone.some((each) => at >= each.from && at <= each.until && isSame(agent, each.agent));
  const withoutResult = (each: Activity): Activity =>
    stands(each) && !misrouted.has(each.routing ?? "") ? each : { ...each, outcome: null, feedback: null, votes: null };
  return {
    ...evidence,
    activities: evidence.activities.map(withoutResult),
    outputs: evidence.outputs.filter(stands),
    corrected: evidence.corrected.filter(stands),
  };
}

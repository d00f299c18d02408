import type { Records } from "#core/base";
import { type Change, Dimension, type Measurement, type Reading, readings } from "#core/records";
import { byDimension, dimensionsOf, efsOf, kept, mean, type Trend, trendOf, type Values } from "./score.js";

/** The most that sandbox and rubric scores add before real use bears them out. */
const UNPROVEN_LIFT = 0.5;

/** Oldest first. */
export async function latestReadings(
  records: Records,
  now: string,
  limit: number,
): Promise<(Reading & { id: string })[]> {
  const rows = await readings.list(records, { descending: true, cursor: `${now}~`, limit });
  return rows.map(({ id, value }) => ({ ...value, id })).reverse();
}

export function measurementOf(parts: Values, byAgent: Measurement["byAgent"], lift: number): Measurement {
  const dimensions = dimensionsOf(parts);
  const efs = efsOf(dimensions);
  const known = Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, value ?? null]));
  return {
    efs: efs === null ? null : Math.min(100, kept(efs + credited(lift))),
    dimensions,
    parts: known,
    byAgent,
    lift,
  };
}

export function credited(lift: number): number {
  return Math.min(UNPROVEN_LIFT, lift);
}

/** On what both measured, down to the agents, so that new evidence never looks like a change. */
export function compare(before: Measurement, after: Measurement): Change | null {
  const [was, is] = [onCommonGround(before, after), onCommonGround(after, before)];
  const [from, to] = [efsOf(was), efsOf(is)];
  if (from === null || to === null) return null;
  const fell = Dimension.options
    .map((dimension) => ({ dimension, by: kept((was[dimension] ?? 0) - (is[dimension] ?? 0)) }))
    .filter(({ by }) => by > 0)
    .sort((a, b) => b.by - a.by);
  return { efs: kept(to + credited(after.lift) - from - credited(before.lift)), fell };
}

function onCommonGround(own: Measurement, other: Measurement): Values {
  const isWhole = ({ parts }: Measurement): boolean => Object.keys(parts).length > 0;
  if (!isWhole(own) && !isWhole(other))
    return byDimension((name) => (other.dimensions[name] === null ? null : own.dimensions[name]));
  const shared = Object.entries(own.parts).map(([part, value]) => {
    const [mine, theirs] = [own.byAgent[part], other.byAgent[part]];
    if (mine === undefined || theirs === undefined) return [part, typeof other.parts[part] === "number" ? value : null];
    return [part, mean(Object.entries(mine).flatMap(([name, each]) => (Object.hasOwn(theirs, name) ? each : [])))];
  });
  return dimensionsOf(Object.fromEntries(shared));
}

/** It follows the changes from each reading to the next, since the scores themselves also move with new evidence. */
export function trendOver(history: readonly Pick<Reading, "change">[]): Trend | null {
  let level = 0;
  return trendOf(history.map(({ change }) => (level += change?.efs ?? 0)));
}

export function describeFall({ efs, fell }: Change): string {
  const dimensions = fell.map(({ dimension, by }) => `${dimension} by ${rounded(by)}`).join(", ");
  return `the EFS fell by ${rounded(-efs)}${dimensions && ` (${dimensions})`}`;
}

export function rounded(value: number): number {
  return Math.round(value * 10) / 10;
}

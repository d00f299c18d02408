import type { Records } from "#core/base";
import type { TrendRow } from "#core/formats";
import { type Change, Dimension, type Measurement, type Reading, readings } from "#core/records";
import type { Evidence } from "./evidence.js";
import { type Measured, measureParts } from "./parts.js";
import {
  byDimension,
  dimensionsOf,
  efsOf,
  mean,
  rounded,
  type Trend,
  trendOf,
  twoDecimals,
  type Values,
} from "./score.js";

/** The most that sandbox and rubric scores add before real use confirms them. */
const UNPROVEN_LIFT = 0.5;

export type StoredReading = Reading & { id: string };

/** Oldest first. */
export async function latestReadings(records: Records, now: string, limit: number): Promise<StoredReading[]> {
  const rows = await readings.list(records, { descending: true, cursor: `${now}~`, limit });
  return rows.map(({ id, value }) => ({ ...value, id })).reverse();
}

/** The rows of an EFS Trend table as readings, oldest first. Each EFS is worked out again from its dimensions. */
export function readingsIn(rows: readonly TrendRow[]): Reading[] {
  const dated = rows.flatMap((row) => (row.date === null ? [] : { ...row, day: row.date }));
  // The table lists the newest first, unless its dates show otherwise.
  const isOldestFirst = (dated[0]?.day ?? "") < (dated.at(-1)?.day ?? "");
  const history: Reading[] = [];
  for (const row of (isOldestFirst ? dated : dated.reverse()).sort((a, b) => a.day.localeCompare(b.day))) {
    const dimensions = byDimension((name) => row[name]);
    const measurement = { efs: efsOf(dimensions), dimensions, parts: {}, byAgent: {}, lift: 0 };
    if (measurement.efs === null) continue;
    const previous = history.at(-1);
    const change = previous ? compare(previous, measurement) : null;
    const at = `${row.day}T00:00:00.000Z`;
    history.push({ ...measurement, at, day: row.day, trigger: row.trigger ?? "", change, suspects: [] });
  }
  return history;
}

/** The EFS at the evidence's own time. */
export function measure(evidence: Evidence): Measurement {
  const entries = Object.entries(measureParts(evidence));
  const valuesBy = (pick: (part: Measured) => number | null): Values =>
    Object.fromEntries(entries.map(([name, part]) => [name, pick(part)]));
  const [proven, claimed] = [valuesBy(({ value }) => value), valuesBy((part) => part.claimed ?? part.value)];
  const lift = twoDecimals((efsOf(dimensionsOf(claimed)) ?? 0) - (efsOf(dimensionsOf(proven)) ?? 0));
  const byAgent = Object.fromEntries(entries.flatMap(([name, part]) => (part.byAgent ? [[name, part.byAgent]] : [])));
  return measurementOf(proven, byAgent, Math.max(0, lift));
}

export function measurementOf(parts: Values, byAgent: Measurement["byAgent"], lift: number): Measurement {
  const dimensions = dimensionsOf(parts);
  const efs = efsOf(dimensions);
  const known = Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, value ?? null]));
  return {
    efs: efs === null ? null : Math.min(100, twoDecimals(efs + credited(lift))),
    dimensions,
    parts: known,
    byAgent,
    lift,
  };
}

/** False for a row of an EFS Trend table, which has only the dimensions. */
export function hasParts({ parts }: Measurement): boolean {
  return Object.keys(parts).length > 0;
}

export function credited(lift: number): number {
  return Math.min(UNPROVEN_LIFT, lift);
}

/** On what both measured, down to the agents, so that new evidence never looks like a change. */
export function compare(before: Measurement, after: Measurement): Change | null {
  const [was, is] = [sharedDimensions(before, after), sharedDimensions(after, before)];
  const [from, to] = [efsOf(was), efsOf(is)];
  if (from === null || to === null) return null;
  const fell = Dimension.options
    .map((dimension) => ({ dimension, by: twoDecimals((was[dimension] ?? 0) - (is[dimension] ?? 0)) }))
    .filter(({ by }) => by > 0)
    .sort((a, b) => b.by - a.by);
  return { efs: twoDecimals(to + credited(after.lift) - from - credited(before.lift)), fell };
}

function sharedDimensions(own: Measurement, other: Measurement): Values {
  if (!hasParts(own) && !hasParts(other))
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

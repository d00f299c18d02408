import { z } from "zod";
import { sum } from "#core/base";
import { UNMEASURED } from "#core/formats";
import type { Dimension } from "#core/records";

/** Each dimension's weight in the Ecosystem Fitness Score, and each part's weight in its dimension. */
export const DIMENSIONS = {
  coverage: { weight: 0.25, parts: { served: 1 } },
  coherence: { weight: 0.2, parts: { chains: 0.6, handoffs: 0.4 } },
  activity: { weight: 0.2, parts: { used: 0.4, rate: 0.3, journals: 0.3 } },
  quality: { weight: 0.2, parts: { progress: 0.4, uncorrected: 0.3, health: 0.3 } },
  adaptability: { weight: 0.15, parts: { overrides: 0.3, response: 0.4, gaps: 0.3 } },
} as const;

export type Part = { [Each in Dimension]: keyof (typeof DIMENSIONS)[Each]["parts"] }[Dimension];

/** From 0 to 100. What is missing or null has no evidence. */
export type Values = Readonly<Record<string, number | null | undefined>>;

export const Grade = z.enum(["S", "A", "B", "C", "D", "F"]);
export const Trend = z.enum(["IMPROVING", "STABLE", "DECLINING"]);
export type Trend = z.infer<typeof Trend>;

const GRADES = [
  [95, "S"],
  [85, "A"],
  [70, "B"],
  [55, "C"],
  [40, "D"],
] as const;
const NOTABLE_CHANGE = 5;
const TREND = { readings: 5, fewest: 3, stableWithin: 1 };

/** Values are kept and compared to two decimals, so that no rounding error decides a threshold. */
export function twoDecimals(value: number): number {
  return Math.round(Number((value * 100).toFixed(6))) / 100;
}

/** The weights of what is measured are scaled up to make a whole. */
export function weighted(weights: Readonly<Record<string, number>>, values: Values): number | null {
  const measured = Object.entries(weights).filter(([name]) => typeof values[name] === "number");
  if (measured.length === 0) return null;
  const total = sum(measured.map(([name, weight]) => weight * (values[name] ?? 0)));
  return twoDecimals(total / sum(measured.map(([, weight]) => weight)));
}

export function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : twoDecimals(sum(values) / values.length);
}

export function byDimension<Value>(pick: (dimension: Dimension) => Value): Record<Dimension, Value> {
  return {
    coverage: pick("coverage"),
    coherence: pick("coherence"),
    activity: pick("activity"),
    quality: pick("quality"),
    adaptability: pick("adaptability"),
  };
}

export function dimensionsOf(parts: Values): Record<Dimension, number | null> {
  return byDimension((name) => weighted(DIMENSIONS[name].parts, parts));
}

export function efsOf(dimensions: Values): number | null {
  return weighted(
    byDimension((name) => DIMENSIONS[name].weight),
    dimensions,
  );
}

export function gradeOf(efs: number): z.infer<typeof Grade> {
  return GRADES.find(([least]) => Math.round(efs) >= least)?.[1] ?? "F";
}

export function arrowOf(change: number): "↑" | "↓" | "→" {
  return change >= NOTABLE_CHANGE ? "↑" : change <= -NOTABLE_CHANGE ? "↓" : "→";
}

export function isRegression(change: number | null): boolean {
  return change !== null && change < -NOTABLE_CHANGE;
}

/** By the least-squares slope of the last five, which come oldest first. */
export function trendOf(scores: readonly number[]): Trend | null {
  const last = scores.slice(-TREND.readings);
  if (last.length < TREND.fewest) return null;
  const offsets = last.map((_, index) => index - (last.length - 1) / 2);
  const slope = twoDecimals(
    sum(last.map((score, index) => score * (offsets[index] ?? 0))) / sum(offsets.map((x) => x * x)),
  );
  return slope > TREND.stableWithin ? "IMPROVING" : slope < -TREND.stableWithin ? "DECLINING" : "STABLE";
}

export function rounded(value: number): number {
  return Math.round(value * 10) / 10;
}

export function shown(score: number | null): string {
  return score === null ? UNMEASURED : String(Math.round(score));
}

export function percent(part: number, whole: number): number | null {
  return whole === 0 ? null : twoDecimals((100 * part) / whole);
}

import { addDays } from "#core/base";
import type { Activity } from "./activity.js";
import { since } from "./evidence.js";
import { kept } from "./score.js";

export const MONTH = 30;
export const QUARTER = 90;
/** In a rate of fewer, one more failure is several points. */
const ENOUGH = 30;

/** The last 30 days of a list that is oldest first; or, if those hold few, its last 30 within 90 days. */
export function lately<Item extends { at: string }>(items: readonly Item[], now: string): Item[] {
  const month = since(items, addDays(now, -MONTH));
  return month.length >= ENOUGH ? month : since(items, addDays(now, -QUARTER)).slice(-ENOUGH);
}

export function percent(part: number, whole: number): number | null {
  return whole === 0 ? null : kept((100 * part) / whole);
}

export interface Chain {
  at: string;
  succeeded: boolean;
}

/** A chain succeeds if no step fails. An invocation outside any chain is a chain of one. */
export function chainsIn(activities: readonly Activity[]): Chain[] {
  const chains = new Map<string, Chain>();
  for (const { id, chain, at, outcome, agent } of activities) {
    if (outcome === null || agent === null) continue;
    const known = chains.get(chain ?? id) ?? { at, succeeded: true };
    chains.set(chain ?? id, { at: known.at, succeeded: known.succeeded && outcome === "success" });
  }
  return [...chains.values()];
}

export function rateOf(chains: readonly Chain[]): { passed: number; total: number } {
  return { passed: chains.filter(({ succeeded }) => succeeded).length, total: chains.length };
}

import { addDays } from "#core/base";

export const MONTH = 30;
export const QUARTER = 90;
/** In a rate of fewer, one more failure is several points. */
const ENOUGH = 30;

/** The longest window, and a month more for a check that is made late. */
const DAYS_READ = 120;
const MOST_READ = 20_000;

/** What fitness reads of a collection that is in order of time. */
export function recentRange(now: string): { from: string; descending: true; limit: number } {
  return { from: addDays(now, -DAYS_READ), descending: true, limit: MOST_READ };
}

export function since<Item extends { at: string | null }>(items: readonly Item[], time: string): Item[] {
  return items.filter(({ at }) => at !== null && at > time);
}

/** The last 30 days of a list that is oldest first; or, if those hold few, its last 30 within 90 days. */
export function lately<Item extends { at: string }>(items: readonly Item[], now: string): Item[] {
  const month = since(items, addDays(now, -MONTH));
  return month.length >= ENOUGH ? month : since(items, addDays(now, -QUARTER)).slice(-ENOUGH);
}

/** The latest of the times that are known. */
export function latestOf(times: readonly (string | null | undefined | false)[]): string | null {
  return times.reduce<string | null>((latest, time) => (time && time > (latest ?? "") ? time : latest), null);
}

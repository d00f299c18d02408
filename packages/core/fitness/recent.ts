import { addDays } from "#core/base";

/** The longest window, and a month more for a check that is made late. */
const DAYS_READ = 120;
const MOST_READ = 20_000;

/** What fitness reads of a collection that is in order of time. */
export function recentRange(now: string): { from: string; descending: true; limit: number } {
  return { from: addDays(now, -DAYS_READ), descending: true, limit: MOST_READ };
}

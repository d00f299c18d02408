import { addMinutes, earlier, InputError } from "#core/base";

/** All of a team's keys share one record, which must stay small. */
const MOST_OLD = 3;

interface Replaced<Old> {
  previous: (Old & { until: string }) | null;
  earlier: (Old & { until: string })[];
}

/** The old keys or secrets that still work, newest first. */
export function stillTaken<Old>(replaced: Replaced<Old>, now: string): (Old & { until: string })[] {
  return [...(replaced.previous ? [replaced.previous] : []), ...replaced.earlier].filter(({ until }) => now < until);
}

/** A second rotation leaves the one that is still in use its time, unless it asks for less. */
export function afterRotation<Old>(was: Replaced<Old>, old: Old, now: string, overlapMinutes: number): Replaced<Old> {
  if (overlapMinutes === 0) return { previous: null, earlier: [] };
  const [until, taken] = [addMinutes(now, overlapMinutes), stillTaken(was, now)];
  if (taken.length >= MOST_OLD)
    throw new InputError(
      `${MOST_OLD} old ones still work. Wait until one runs out, or give 0 minutes to end them all.`,
    );
  return {
    previous: { ...old, until },
    earlier: taken.map((each) => ({ ...each, until: earlier(each.until, until) })),
  };
}

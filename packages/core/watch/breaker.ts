import { chanceOfFewerPasses, dayOf, poissonBound } from "#core/base";
import { passRate, type Tally, tallyOf } from "#core/checks";
import { type Correction, fixedBy, type Watch } from "#core/records";
import { plural } from "#core/text";

/** Stricter than the usual 5%, because the breaker looks again after every output. */
const CLEARLY = 0.025;
const BUSY_CORRECTIONS_A_WEEK = 2;
/** With fewer real outputs than this from before the edit, the sandbox's rate for the old text stands in. */
const ENOUGH_HISTORY = 5;

export type BreakerVerdict = { errors: string[] } & ({ tripped: false } | { tripped: true; reason: string });

export function judgeBreaker(watch: Watch): BreakerVerdict {
  const suspect = watch.production.after
    .filter((tally) => showsHarm(watch, tally) || showsNoGain(watch, tally))
    .map(({ id }) => id);
  const failures = watch.failures.filter(({ assertions }) => assertions.some((id) => suspect.includes(id)));
  const fixed = fixedBy(watch.sandbox);
  const isWorse = watch.production.after.some((tally) => fixed.includes(tally.id) && showsHarm(watch, tally));
  const corrections = isWorse ? [...watch.corrections, ...watch.repeats] : watch.corrections;
  const errors = [...corrections, ...failures.map(({ output }) => output)];
  if (errors.length < watch.limit) return { tripped: false, errors };
  const parts = [
    corrections.length > 0 && plural(corrections.length, "correction"),
    failures.length > 0 && `${plural(failures.length, "output")} failing ${suspect.join(" or ")}`,
  ];
  return { tripped: true, errors, reason: `${parts.filter(Boolean).join(" and ")} since it went live` };
}

/** A revert that has failed, or has kept lines, is left to the person who was told. */
export function needsRevert(watch: Watch): boolean {
  return (!watch.alarmed || watch.isBlocked) && watch.kept === null && judgeBreaker(watch).tripped;
}

/** A person's correction counts if it is dated within the watch. */
export function countsAgainst(watch: Watch, { source, at, date, recordedAt }: Correction, timeZone: string): boolean {
  if (source !== "person" || date === null || recordedAt < watch.liveAt) return false;
  if (at !== null) return at >= watch.liveAt && at <= watch.until;
  return date >= dayOf(watch.liveAt, timeZone) && date <= dayOf(watch.until, timeZone);
}

/** For a skill that is corrected all the time, the usual limit would trip by chance. */
export function errorLimit(usualLimit: number, correctionsAWeek: number, watchDays: number): number {
  if (correctionsAWeek < BUSY_CORRECTIONS_A_WEEK) return usualLimit;
  return Math.max(usualLimit, poissonBound((correctionsAWeek * watchDays) / 7));
}

function showsHarm(watch: Watch, now: Tally): boolean {
  const before = tallyOf(watch.production.before, now.id);
  const reference = before.total >= ENOUGH_HISTORY ? before : tallyOf(watch.sandbox.before, now.id);
  return !(passRate(now) >= passRate(before)) && chanceOfFewerPasses(now, reference) <= CLEARLY;
}

function showsNoGain(watch: Watch, now: Tally): boolean {
  const [was, promised] = [tallyOf(watch.sandbox.before, now.id), tallyOf(watch.sandbox.after, now.id)];
  const before = tallyOf(watch.production.before, now.id);
  const wasToBeFixed = passRate(promised) > passRate(was);
  return (
    wasToBeFixed &&
    chanceOfFewerPasses(now, promised) <= CLEARLY &&
    passRate(now) <= passRate(before.total > 0 ? before : was)
  );
}

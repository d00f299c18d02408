import { z } from "zod";
import { addMinutes, JOB_NAMES, type JobName, latestSlot, type Schedule, wallClock } from "#core/base";

/** As long as a Lambda can run. A claim that is older has lost its holder. */
export const CLAIM_MINUTES = 15;
const FIRST_RETRY_MINUTES = 60;
/** The machines that share a store never quite agree on the time. */
const CLOCK_SKEW_MINUTES = 5;

/** How far one job has got. */
export const LastRun = z.object({
  finished: z.object({ slot: z.string(), at: z.string() }).nullable(),
  /** A run that has started since, and hasn't finished. With no failure, it is at work or was killed. */
  claim: z.object({ slot: z.string(), at: z.string(), attempts: z.int(), failure: z.string().nullable() }).nullable(),
});
export type LastRun = z.infer<typeof LastRun>;
export type LastRuns = Partial<Record<JobName, LastRun>>;

export interface ScheduleSettings {
  schedule: Schedule;
  timeZone: string;
}

/** The jobs to queue now. Only a job's latest slot counts, so however many it missed, it runs once. */
export function due(settings: ScheduleSettings, lastRuns: LastRuns, now: string): { job: JobName; slot: string }[] {
  const local = wallClock(now, settings.timeZone);
  return JOB_NAMES.flatMap((job) => {
    const slot = openSlot(settings, job, lastRuns[job], now, local);
    const claim = lastRuns[job]?.claim;
    const backsOff = claim && claim.slot === slot && isWithin(now, claim.at, retryAt(claim));
    return slot === undefined || backsOff ? [] : [{ job, slot }];
  });
}

/** The slot that a job may claim now: its latest, unless that is done or another run is at work. */
export function openSlot(
  { schedule, timeZone }: ScheduleSettings,
  job: JobName,
  last: LastRun | undefined,
  now: string,
  local = wallClock(now, timeZone),
): string | undefined {
  const slot = latestSlot(schedule[job], local);
  const finished = last?.finished;
  const isDone = slot !== undefined && finished && finished.slot >= slot && !liesAhead(finished.at, now);
  return isDone || isRunning(last, now) ? undefined : slot;
}

export function isRunning(last: LastRun | undefined, now: string): boolean {
  const claim = last?.claim;
  return claim?.failure === null && isWithin(now, claim.at, addMinutes(claim.at, CLAIM_MINUTES));
}

/** The wait doubles with each attempt, and ends at the job's next slot. */
export function retryAt({ at, attempts }: NonNullable<LastRun["claim"]>): string {
  return addMinutes(at, FIRST_RETRY_MINUTES * 2 ** Math.min(attempts - 1, 8));
}

function isWithin(time: string, from: string, until: string): boolean {
  return !liesAhead(from, time) && time < until;
}

/** A run that lies ahead was made on a wrong clock, and mustn't hold its job back until then. */
function liesAhead(at: string, now: string): boolean {
  return at > addMinutes(now, CLOCK_SKEW_MINUTES);
}

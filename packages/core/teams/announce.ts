import { z } from "zod";
import { addMinutes, DomainEvent, type Metric, messageOf, type RecordWrite } from "#core/base";
import { Table } from "#core/store";
import type { Team } from "./team.js";

/** An event that has waited this long was dropped by whoever stored it. */
const OVERDUE_MINUTES = 5;
const EVENTS_PER_TICK = 50;

const toAnnounce = new Table("to-announce", z.object({ at: z.string(), event: DomainEvent }));

/** Join this to the transaction that the event tells of, so that a crash can't lose the event or its alarm. */
export function storeEvent({ clock }: Team, event: DomainEvent): RecordWrite {
  return toAnnounce.overwrite(event.id, { at: clock.now(), event });
}

/** Counts and publishes a stored event. A failure is not the caller's: the tick sends the event again. */
export async function announce(team: Team, event: DomainEvent): Promise<void> {
  try {
    await deliver(team, event);
  } catch (error) {
    team.progress.warn(`${event.type} is stored, and not yet announced: ${messageOf(error)}`);
  }
}

/** For an event whose transaction is these writes and no others. */
export async function storeAndAnnounce(team: Team, event: DomainEvent, ...writes: RecordWrite[]): Promise<void> {
  await team.records.transact([...writes, storeEvent(team, event)]);
  await announce(team, event);
}

export async function overdueEvents({ records, clock }: Team): Promise<DomainEvent[]> {
  const rows = await toAnnounce.list(records, { limit: EVENTS_PER_TICK });
  const cutOff = addMinutes(clock.now(), -OVERDUE_MINUTES);
  return rows.flatMap(({ value }) => (value.at <= cutOff ? [value.event] : []));
}

export async function announceOverdue(team: Team): Promise<void> {
  for (const event of await overdueEvents(team)) await deliver(team, event);
}

async function deliver(team: Team, event: DomainEvent): Promise<void> {
  // The count comes first, so that an alarm doesn't depend on the bus.
  const metric = metricFor(event);
  if (metric) team.metrics.count(metric, Object.fromEntries(Object.entries(event).map(([k, v]) => [k, String(v)])));
  await team.events.publish(event);
  await team.records.transact([toAnnounce.remove(event.id)]);
}

const METRICS: Partial<Record<DomainEvent["type"], Metric>> = {
  "skill.promoted": "Promotions",
  "skill.reverted": "AutoReverts",
  "revert.failed": "FailedReverts",
  "trial.failed": "FailedTrials",
  "score.fell": "ScoreFalls",
  "fitness.regressed": "FitnessRegressions",
  "action.rolled-back": "AutoReverts",
  "job.blocked": "BlockedJobs",
};

export function metricFor(event: DomainEvent): Metric | undefined {
  return "automatic" in event && !event.automatic ? undefined : METRICS[event.type];
}

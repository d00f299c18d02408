import { type DomainEvent, type Metric, messageOf, type RecordWrite } from "#core/base";
import { addTask, finishTask } from "#core/store";
import type { Team } from "./team.js";

/** An event that has waited this long was dropped by whoever stored it. */
const OVERDUE_MINUTES = 5;
/** Join this to the transaction that the event tells of, so that a crash can't lose the event or its alarm. */
export function storeEvent(team: Team, event: DomainEvent): RecordWrite {
  return addTask(team, "announce", event.id, { minutes: OVERDUE_MINUTES, event });
}

/** Counts and publishes a stored event. A failure is not the caller's: the tick sends the event again. */
export async function announce(team: Team, event: DomainEvent): Promise<void> {
  try {
    await publishStored(team, event);
  } catch (error) {
    team.progress.warn(`${event.type} is stored, and not yet announced: ${messageOf(error)}`);
  }
}

/** For an event whose transaction is these writes and no others. */
export async function storeAndAnnounce(team: Team, event: DomainEvent, ...writes: RecordWrite[]): Promise<void> {
  await team.records.transact([...writes, storeEvent(team, event)]);
  await announce(team, event);
}

export async function publishStored(team: Team, event: DomainEvent): Promise<void> {
  // The count comes first, so that an alarm doesn't depend on the bus.
  const metric = metricFor(event);
  // A promotion's reason may quote its rule, and a log is beyond the reach of `darwin forget`.
  const detail = Object.entries(event).filter(([name]) => name !== "reason" || event.type !== "skill.promoted");
  if (metric) team.metrics.count(metric, Object.fromEntries(detail.map(([name, value]) => [name, String(value)])));
  await team.events.publish(event);
  await team.records.transact([finishTask("announce", event.id)]);
}

const METRICS: Partial<Record<DomainEvent["type"], Metric>> = {
  "skill.promoted": "Promotions",
  "skill.reverted": "AutoReverts",
  "canary.pulled": "AutoReverts",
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

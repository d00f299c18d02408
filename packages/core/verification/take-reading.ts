import { isDeepStrictEqual } from "node:util";
import { contentId, type DomainEvent, dayOf } from "#core/base";
import {
  compare,
  describeFall,
  type Evidence,
  hasParts,
  isRegression,
  latestReadings,
  measure,
  readingsIn,
  type StoredReading,
} from "#core/fitness";
import { ECOSYSTEM_PATH, readFitnessTrend, rowIds, tidyTables } from "#core/formats";
import { Measurement, readings } from "#core/records";
import { MAX_TRANSACTION_WRITES, timeKey } from "#core/store";
import { announce, storeEvent, type Team } from "#core/teams";
import { suspectsOf } from "./harm.js";

const HISTORY_READ = 120;
export const ROUTINE = "Check";

export interface History {
  /** Oldest first, and ending with the present reading if anything is measured. */
  readings: StoredReading[];
  /** Those that the store lacks, and one that the present reading takes the place of. */
  unstored: StoredReading[];
  replaced: string | undefined;
}

/** The history with a reading of the evidence at its end. A day has one routine reading, which follows the day's evidence. */
export async function historyWith(team: Team, evidence: Evidence, trigger: string): Promise<History> {
  const { now, workspace } = evidence;
  const stored = await latestReadings(team.records, now, HISTORY_READ);
  const imported = await importedRows(evidence, stored);
  const history = [...stored, ...imported].sort((a, b) => (a.id < b.id ? -1 : 1));
  const [measurement, day, last] = [measure(evidence), dayOf(now, workspace.timeZone), history.at(-1)];
  const isToday = last?.day === day && hasParts(last);
  if (measurement.efs === null || (isToday && isDeepStrictEqual(Measurement.parse(last), measurement)))
    return { readings: history, unstored: imported, replaced: undefined };
  const replaces =
    isToday && last.trigger === ROUTINE && trigger === ROUTINE && !isRegression(last.change?.efs ?? null);
  const earlier = replaces ? history.slice(0, -1) : history;
  const previous = earlier.at(-1);
  const change = previous ? compare(previous, measurement) : null;
  const reading = {
    ...measurement,
    // A set clock gives several readings one time.
    id: timeKey(now, `1${String(history.filter(({ at }) => at === now).length).padStart(3, "0")}`),
    at: now,
    day,
    trigger: previous ? trigger : "Initial",
    change,
    suspects: change && isRegression(change.efs) ? suspectsOf(evidence, change).map(({ title }) => title) : [],
  };
  if (replaces && last.at === now) reading.id = last.id;
  return {
    readings: [...earlier, reading],
    unstored: [...imported, reading],
    replaced: replaces && last.id !== reading.id ? last.id : undefined,
  };
}

/** Stores the reading, and raises the alarm if it is a regression. */
export async function takeReading(team: Team, evidence: Evidence, trigger = ROUTINE): Promise<StoredReading[]> {
  const { readings: history, unstored, replaced } = await historyWith(team, evidence, trigger);
  const last = unstored.at(-1);
  const event = last?.at === evidence.now && hasParts(last) ? regressionEvent(last) : undefined;
  const writes = [
    ...unstored.map(({ id, ...reading }) => readings.overwrite(id, reading)),
    ...(replaced ? [readings.remove(replaced)] : []),
    ...(event ? [storeEvent(team, event)] : []),
  ];
  // The last transaction is a full one, so the reading and its event are together.
  while (writes.length > 0)
    await team.records.transact(writes.splice(0, writes.length % MAX_TRANSACTION_WRITES || MAX_TRANSACTION_WRITES));
  if (event) await announce(team, event);
  return history;
}

function regressionEvent({ id, change }: StoredReading): DomainEvent | undefined {
  if (!change || !isRegression(change.efs)) return undefined;
  const reason = `Since the last reading, ${describeFall(change)}.`;
  return { type: "fitness.regressed", id: contentId("e", "efs", id), skill: null, reason };
}

/** The EFS Trend's rows from before this store's first reading: a person's, or those of a store that is gone. */
async function importedRows({ workspace, now }: Evidence, stored: readonly StoredReading[]): Promise<StoredReading[]> {
  if (stored.length >= HISTORY_READ) return [];
  const text = tidyTables(await workspace.text(ECOSYSTEM_PATH));
  const firstOwn = stored.find(hasParts)?.day;
  const ids = rowIds(text);
  const rows = readFitnessTrend(text).entries.filter(
    ({ date, line }) => !(ids.has(line) && firstOwn && (date ?? "") >= firstOwn),
  );
  return readingsIn(rows)
    .map((reading, index, all) => ({
      ...reading,
      id: timeKey(reading.at, `0${index - all.findIndex(({ day }) => day === reading.day)}`),
    }))
    .filter(({ id, at, day }) => at <= now && day <= (firstOwn ?? day) && !stored.some((each) => each.id === id));
}

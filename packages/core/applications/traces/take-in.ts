import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { RecordWrite } from "#core/base";
import { ONLY, READS_AT_ONCE, retryOnConflict } from "#core/store";
import { stopIfInterrupted, type Team, type TraceLimits, traceLimitsOf } from "#core/teams";
import type { Conversation } from "#core/traces/otlp";
import { type AppTrace, arrivals, MOVES_AT_ONCE, type Move, moveWrites, traceUse } from "./app-trace.js";
import { latestAppTraces, readTrace } from "./open.js";
import { takeInLater } from "./store-spans.js";

const ARRIVALS_AT_ONCE = 96;
const ATTRIBUTED_AGAIN = 1000;

/**
 * Is given each trace that isn't held, and again whenever that changes, so it must be safe to repeat. Its one write, if
 * any, is stored with a trace that has changed.
 */
export type Examine = (
  record: AppTrace,
  conversation: Conversation,
) => Promise<Pick<AppTrace, "skill" | "version"> & { writes: RecordWrite[] }>;

/** Shelves the traces that had arrived when it began, so that it ends however fast more come. */
export async function shelveArrivals(team: Team, examine: Examine): Promise<void> {
  const { records } = team;
  const [last] = await arrivals.list(records, { descending: true, limit: 1 });
  const limits = await traceLimitsOf(records);
  while (last) {
    const rows = (await arrivals.list(records, { limit: ARRIVALS_AT_ONCE })).filter(({ id }) => id <= last.id);
    if (rows.length === 0) return;
    const ids = [...new Set(rows.flatMap(({ value }) => [...value.first, ...value.again]))];
    for (let start = 0; start < ids.length; start += MOVES_AT_ONCE) {
      stopIfInterrupted(team);
      await retryOnConflict(() => shelve(team, ids.slice(start, start + MOVES_AT_ONCE), limits, examine));
      // Lets requests and a signal in.
      await setImmediate();
    }
    await records.transact(rows.map(({ id }) => arrivals.remove(id)));
  }
}

async function shelve(team: Team, ids: readonly string[], limits: TraceLimits, examine: Examine): Promise<void> {
  const use = await traceUse.get(team.records, ONLY);
  const [moves, also]: [Move[], RecordWrite[]] = [[], []];
  for (const found of await pLimit(READS_AT_ONCE).map(ids, (id) => readTrace(team, id, limits))) {
    if (found === undefined) continue;
    const { record, shelved, conversation } = found;
    const { writes, ...named } =
      conversation && record.shelf !== "held" ? await examine(record, conversation) : { writes: [] };
    const to = { ...record, ...named };
    if (isDeepStrictEqual(shelved, to)) continue;
    moves.push({ from: shelved, to });
    also.push(...writes);
  }
  // The first feedback makes the record too, so that the tick comes back for it.
  if (moves.length > 0 || use === undefined) await team.records.transact([...moveWrites(use, moves), ...also]);
}

/** For when there is a new skill, to which the latest traces of no skill may belong. */
export async function attributeAgain(team: Team): Promise<void> {
  const ids = (await latestAppTraces(team, null, ATTRIBUTED_AGAIN)).map(({ id }) => id);
  if (ids.length > 0) await team.records.transact([takeInLater(team, ids)]);
}

/** Whether the team has ever been sent a trace or feedback. */
export async function hasTraces({ records }: Team): Promise<boolean> {
  return (await traceUse.get(records, ONLY)) !== undefined || (await arrivals.list(records, { limit: 1 })).length > 0;
}

import pLimit from "p-limit";
import type { Records } from "#core/base";
import { READS_AT_ONCE } from "#core/store";
import { type Team, traceLimitsOf } from "#core/teams";
import { type AppTrace, arrivals, keyOf, SHELVES } from "./app-trace.js";
import { attributorFor, readTrace } from "./open.js";

/** A place in the list. It has no trace where that turned out to be held, or is gone. */
export interface Listing {
  key: string;
  trace: AppTrace | undefined;
}

/** The first `limit` places that come before a key, the latest to arrive first, whether or not they were taken in. */
export async function listAppTraces(team: Team, limit: number, before: string | undefined): Promise<Listing[]> {
  const { records } = team;
  // Traces move from the arrivals to a shelf, and on to the rated. Read in that order, none that moves is missed.
  const waiting = await arrivedBefore(records, limit, before);
  const shelved = new Map<string, AppTrace>();
  for (const table of [SHELVES.sampled, SHELVES.rated])
    for (const each of await table.values(records, { descending: true, cursor: before, limit }))
      shelved.set(each.key, each);
  const keys = [...new Set([...waiting.keys(), ...shelved.keys()])].sort().reverse().slice(0, limit);
  const [limits, attributed] = [await traceLimitsOf(records), await attributorFor(team)];
  return pLimit(READS_AT_ONCE).map(keys, async (key) => {
    const read = shelved.has(key) ? undefined : await readTrace(team, waiting.get(key) ?? "", limits);
    const trace = read ? await attributed(read) : shelved.get(key);
    return { key, trace: trace?.key === key && trace.shelf !== "held" ? trace : undefined };
  });
}

/** The ids of new traces, by key. */
async function arrivedBefore(records: Records, limit: number, before = "~"): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (let cursor: string | undefined = before; cursor !== undefined && found.size < limit; ) {
    const rows = await arrivals.list(records, { descending: true, cursor, limit });
    for (const { id, value } of rows)
      for (const trace of value.first) if (keyOf(id, trace) < before) found.set(keyOf(id, trace), trace);
    cursor = rows.length < limit ? undefined : rows.at(-1)?.id;
  }
  return found;
}

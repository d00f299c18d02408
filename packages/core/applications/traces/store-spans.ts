import pLimit from "p-limit";
import type { RecordWrite } from "#core/base";
import { MAX_RECORD_BYTES, MAX_TRANSACTION_BYTES, MAX_TRANSACTION_WRITES, retryOnConflict } from "#core/store";
import { type Team, traceLimitsOf } from "#core/teams";
import { type Part, partOf, type Span, withoutRepeatedCalls } from "#core/traces/otlp";
import { arrivalId, arrivals, keyOf, traceUseOf } from "./app-trace.js";
import { pack, type StoredParts, traceParts, unpack } from "./parts.js";

/** One write is the arrival's. */
const TRACES_AT_ONCE = MAX_TRANSACTION_WRITES - 1;
const TRANSACTIONS_AT_ONCE = 4;

export interface StoredSpans {
  rejected: number;
  why: string | null;
}

/** Stores the spans that are about a model, masked. Each is durable, and part of its trace, once this returns. */
export async function storeSpans(team: Team, spans: readonly Span[]): Promise<StoredSpans> {
  const parts = spans.flatMap((span) => partOf(span) ?? []);
  if (parts.length === 0) return { rejected: 0, why: null };
  const [limits, use] = await Promise.all([traceLimitsOf(team.records), traceUseOf(team.records)]);
  if (use.ratedBytes >= limits.bytes)
    return {
      rejected: parts.length,
      why: "The team's storage for traces is full, and every trace in it drew feedback. Raise traceMegabytes, shorten ratedTraceDays, or delete some.",
    };

  const byTrace = new Map<string, Map<string, Part>>();
  for (const part of parts) byTrace.set(part.traceId, (byTrace.get(part.traceId) ?? new Map()).set(part.key, part));
  const [all, batches]: [Sent[], Sent[][]] = [[...byTrace], []];
  while (all.length > 0) batches.push(all.splice(0, TRACES_AT_ONCE));
  const result: StoredSpans = { rejected: 0, why: null };
  await pLimit(TRANSACTIONS_AT_ONCE).map(batches, async (batch) => {
    while (batch.length > 0) {
      const done = await retryOnConflict(() => storeSome(team, batch));
      batch.splice(0, done.length);
      for (const { id, rejected } of done.filter((each) => each.rejected > 0)) {
        result.rejected += rejected;
        result.why = `Trace ${id} is as large as a trace may be. Start a new trace for each turn.`;
      }
    }
  });
  return result;
}

/** A trace's id, and its parts by key. */
type Sent = [id: string, parts: ReadonlyMap<string, Part>];

/** As many of the first traces as one transaction holds. */
async function storeSome(
  { records, clock }: Team,
  batch: readonly Sent[],
): Promise<{ id: string; rejected: number }[]> {
  const ids = batch.map(([id]) => id);
  const rows = new Map((await traceParts.getMany(records, ids)).map((row) => [row.id, row]));
  const storedAt = clock.now();
  const arrival = { id: arrivalId(storedAt), first: [] as string[], again: [] as string[] };
  const [done, writes]: [{ id: string; rejected: number }[], RecordWrite[]] = [[], []];
  let bytes = 0;
  for (const [id, sent] of batch) {
    // This leaves room for the largest trace, and for the arrival.
    if (bytes > MAX_TRANSACTION_BYTES - 2 * MAX_RECORD_BYTES) break;
    const row = rows.get(id);
    const known = row ? unpack(row.value) : [];
    const keys = new Set(known.map(({ key }) => key));
    const { packed, rejected } = fitting(
      known,
      [...sent.values()].filter(({ key }) => !keys.has(key)),
    );
    done.push({ id, rejected });
    if (packed === undefined) continue;
    writes.push(traceParts.put(id, { key: keyOf(arrival.id, id), storedAt, ...row?.value, ...packed }, row));
    (row ? arrival.again : arrival.first).push(id);
    bytes += packed.bytes;
  }
  if (writes.length > 0)
    await records.transact([...writes, arrivals.overwrite(arrival.id, { first: arrival.first, again: arrival.again })]);
  return done;
}

/** The known parts with the first of the new ones, halved until they fit. Nothing is packed if none is added. */
function fitting(known: Part[], added: Part[]): { packed?: Pick<StoredParts, "parts" | "bytes">; rejected: number } {
  for (let count = added.length; count > 0; count >>= 1) {
    const packed = pack(withoutRepeatedCalls([...known, ...added.slice(0, count)]));
    if (packed) return { packed, rejected: added.length - count };
  }
  return { rejected: added.length };
}

/** Has traces looked at again, as when one has drawn feedback. */
export function takeInLater({ clock }: Pick<Team, "clock">, ids: readonly string[]): RecordWrite {
  return arrivals.overwrite(arrivalId(clock.now()), { first: [], again: [...ids] });
}

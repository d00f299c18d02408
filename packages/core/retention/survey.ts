import { addDays, hashesIn, type RecordWrite, type StoredRecord } from "#core/base";
import { COLLECTIONS, type Collection, type Envelope, openEnvelope, stamp } from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";
import { type Needs, needsOf } from "./needs.js";
import { type Expiry, FIRST_SEEN, RETENTION } from "./policy.js";

const PAGE_SIZE = 500;
/** In one collection and one pass. The rest wait for the next. */
const MOST_WRITES = 20_000;

export interface Survey {
  /** Each holds only while its record is as it was read. */
  writes: RecordWrite[];
  cacheWrites: RecordWrite[];
  /** The hashes in the records, and those of them that may name further blobs. Not every hash is a blob's. */
  named: Set<string>;
  documents: Set<string>;
}

/** Reads every record, and changes none. Ages are taken as of `asOf`. Throws on a damaged record or a newer format. */
export async function survey(team: Team, asOf: string): Promise<Survey> {
  const needs = await needsOf(team);
  const found: Survey = { writes: [], cacheWrites: [], named: new Set(), documents: new Set() };
  for (const collection of COLLECTIONS) {
    const { kept, namesOnlyText, keepsBlobs } = RETENTION[collection];
    if (kept === "as long as its trace") continue;
    let room = MOST_WRITES;
    for await (const { id, version, body } of recordsIn(team, collection)) {
      const envelope = openEnvelope(body, `${collection} ${id}`);
      // One that is about to go counts too, since its delete may fail.
      for (const hash of keepsBlobs?.(id, needs) === false ? [] : hashesIn(body)) {
        found.named.add(hash);
        if (!namesOnlyText) found.documents.add(hash);
      }
      if (typeof kept === "string" || room === 0) continue;
      const next = nextBody(kept, id, envelope, needs, { asOf, now: team.clock.now() });
      if (next === undefined) continue;
      (kept.isCache ? found.cacheWrites : found.writes).push({ collection, id, body: next, expect: version });
      room--;
    }
  }
  return found;
}

/** Null deletes the record, and undefined leaves it as it is. */
function nextBody(
  { days, since, leavesMarker }: Expiry,
  id: string,
  envelope: Envelope,
  needs: Needs,
  { asOf, now }: Record<"asOf" | "now", string>,
): string | null | undefined {
  const start = since({ id, data: envelope.data }, needs);
  const time = start === FIRST_SEEN ? envelope.seen : start;
  if (time === undefined) return JSON.stringify({ ...envelope, seen: now });
  if (!time || time >= addDays(asOf, -days)) return undefined;
  return leavesMarker ? stamp(null) : null;
}

export async function* recordsIn(team: Team, collection: Collection): AsyncGenerator<StoredRecord> {
  let cursor: string | undefined;
  do {
    stopIfInterrupted(team);
    const page = await team.records.query(collection, { limit: PAGE_SIZE, cursor });
    yield* page.items;
    cursor = page.cursor;
  } while (cursor !== undefined);
}

import { type Blobs, type Records, type StoredRecord, sha256 } from "#core/base";
import type { Team } from "./team.js";

/** The same team for a rehearsal: it reads what is stored, keeps what it writes in memory, and tells nobody. */
export function rehearsing(team: Team): Team {
  return {
    ...team,
    records: recordsOver(team.records),
    blobs: blobsOver(team.blobs),
    events: { publish: async () => {} },
    metrics: { count: () => {} },
  };
}

/** It has one writer, so no expectation is checked. */
function recordsOver(stored: Records): Records {
  const written = new Map<string, Map<string, StoredRecord | undefined>>();
  const get: Records["get"] = async (key) => {
    const own = written.get(key.collection);
    return own?.has(key.id) ? own.get(key.id) : stored.get(key);
  };
  return {
    get,
    async query(collection, query) {
      const { from = "", descending, limit, cursor } = query;
      const page = await stored.query(collection, query);
      const own = written.get(collection);
      if (own === undefined) return page;
      const follows = (id: string, other: string): boolean => (descending ? id < other : id > other);
      const isOnPage = (id: string): boolean =>
        id >= from &&
        (cursor === undefined || follows(id, cursor)) &&
        (page.cursor === undefined || !follows(id, page.cursor));
      const added = [...own.values()].flatMap((each) => (each && isOnPage(each.id) ? each : []));
      const items = [...page.items.filter(({ id }) => !own.has(id)), ...added].sort((a, b) =>
        follows(a.id, b.id) ? 1 : -1,
      );
      return items.length > limit ? { items: items.slice(0, limit), cursor: items[limit - 1]?.id } : { ...page, items };
    },
    async transact(writes) {
      for (const { collection, id, body } of writes) {
        const version = ((await get({ collection, id }))?.version ?? 0) + 1;
        const own = written.get(collection) ?? new Map<string, StoredRecord | undefined>();
        written.set(collection, own.set(id, body === null ? undefined : { id, version, body }));
      }
    },
  };
}

function blobsOver(stored: Blobs): Blobs {
  const written = new Map<string, Uint8Array>();
  const own: Partial<Blobs> = {
    async put(content) {
      const hash = sha256(content);
      written.set(hash, content);
      return hash;
    },
    get: async (hash) => written.get(hash) ?? stored.get(hash),
    has: async (hash) => written.has(hash) || stored.has(hash),
  };
  const refuse = (): never => {
    throw new RangeError("A rehearsal only puts and gets blobs.");
  };
  return new Proxy(stored, { get: (_, name: keyof Blobs) => own[name] ?? refuse });
}

import { LRUCache } from "lru-cache";
import type { Blobs, Clock } from "#core/base";

const MEGABYTE = 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 300;
/** Shorter than the wait before an erased team's name is free, so a new team of that name finds nothing here. */
const FRESH_MS = 10 * 60_000;

/** One process's memory of the blobs that it has just read. A blob never changes, so no copy goes stale. */
export class BlobCache {
  private readonly recent = new LRUCache<string, { content: Uint8Array; readAt: number }>({
    maxSize: 16 * MEGABYTE,
    maxEntrySize: MEGABYTE,
    sizeCalculation: ({ content }) => content.length + ENTRY_OVERHEAD_BYTES,
  });

  around(team: string, blobs: Blobs, clock: Clock): Blobs {
    const keyOf = (hash: string): string => `${hash} ${team}`;
    return {
      get: async (hash) => {
        const [known, now] = [this.recent.get(keyOf(hash)), Date.parse(clock.now())];
        if (known && now - known.readAt < FRESH_MS) return known.content;
        const content = await blobs.get(hash);
        this.recent.set(keyOf(hash), { content, readAt: now });
        return content;
      },
      put: (content) => blobs.put(content),
      has: (hash) => blobs.has(hash),
      list: (after) => blobs.list(after),
      setAside: (hash) => blobs.setAside(hash),
      listSetAside: () => blobs.listSetAside(),
      destroySetAside: (hash) => {
        this.recent.delete(keyOf(hash));
        return blobs.destroySetAside(hash);
      },
      destroy: (hash) => {
        this.recent.delete(keyOf(hash));
        return blobs.destroy(hash);
      },
      eraseSome: () => {
        this.recent.clear();
        return blobs.eraseSome();
      },
    };
  }
}

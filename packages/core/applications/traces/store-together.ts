import { setImmediate } from "node:timers/promises";
import type { Hosted } from "#core/teams";
import type { Span } from "#core/traces/otlp";
import { type StoredSpans, storeSpans } from "./store-spans.js";

interface Group {
  requests: (readonly Span[])[];
  stored: Promise<StoredSpans>;
}

/** Each team's requests of this turn of the event loop. */
const gathering = new Map<string, Group>();

/** As `storeSpans`, but requests that arrive together share their transactions, and so their wait for the disk. */
export async function storeTogether({ name, profile, team }: Hosted, spans: readonly Span[]): Promise<StoredSpans> {
  const key = `${name} ${profile.origin}`;
  const group: Group = gathering.get(key) ?? {
    requests: [],
    stored: setImmediate().then(() => {
      gathering.delete(key);
      return storeSpans(team, group.requests.flat());
    }),
  };
  gathering.set(key, group);
  group.requests.push(spans);
  const stored = await group.stored;
  // Each sender must hear only of its own spans. Those that were stored are not written again.
  return stored.rejected > 0 && group.requests.length > 1 ? storeSpans(team, spans) : stored;
}

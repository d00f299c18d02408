import { LRUCache } from "lru-cache";
import { messageOf } from "#core/base";
import type { Hosted } from "#core/teams";

const MINUTE_MS = 60_000;

/** How often this process has queued each team's traces in the minute from `since`. Each limit has its own count. */
const queued = new LRUCache<string, { since: number; times: number }>({ max: 10_000 });

/** At most so many times a minute. What arrives after that waits for the next minute's first request, or for the tick. */
export async function queueTakeIn({ name, team, profile, service }: Hosted, most: number): Promise<void> {
  const [key, now] = [`${name} ${profile.origin} ${most}`, Date.parse(team.clock.now())];
  const last = queued.get(key);
  const { since, times } = last && Math.abs(now - last.since) < MINUTE_MS ? last : { since: now, times: 0 };
  if (times >= most) return;
  queued.set(key, { since, times: times + 1 });
  // What was sent is stored, so its sender must not hear of a failure.
  await service.queue(name, { kind: "traces" }).catch((error: unknown) => team.progress.warn(messageOf(error)));
}

import { LRUCache } from "lru-cache";
import { promptMatcher } from "#core/applications/prompts";
import { hasTraces, type StoredSpans, shelveArrivals, storeSpans } from "#core/applications/traces";
import type { Hosted, Team } from "#core/teams";
import type { Span } from "#core/traces/otlp";
import { Workspace } from "#core/workspace";

const QUEUED_EVERY_MS = 60_000;

/** When this process last queued each team's traces. */
const queuedAt = new LRUCache<string, number>({ max: 10_000 });

/** All that becomes of the spans of one OTLP request before it is answered. */
export async function receiveSpans(hosted: Hosted, spans: readonly Span[]): Promise<StoredSpans> {
  const stored = await storeSpans(hosted.team, spans);
  await queueTakeIn(hosted);
  return stored;
}

/** At most once a minute. What arrives in between waits for the next request, or for the tick. */
export async function queueTakeIn({ name, team, profile, service }: Hosted): Promise<void> {
  const [key, now] = [`${name} ${profile.origin}`, Date.parse(team.clock.now())];
  if (Math.abs(now - (queuedAt.get(key) ?? 0)) < QUEUED_EVERY_MS) return;
  queuedAt.set(key, now);
  await service.queue(name, { kind: "traces" });
}

/** Does all that follows from the traces and feedback that have arrived. It is safe to repeat, and to cut short. */
export async function takeInTraces(team: Team): Promise<void> {
  if (!(await hasTraces(team))) return;
  const match = await promptMatcher(team, await Workspace.current(team));
  await shelveArrivals(team, async (record, conversation) => {
    const { skill, version } = (await match(conversation)) ?? record;
    return { skill, version };
  });
}

import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { countAgain, countFeedback, recordFeedback } from "#core/applications/feedback";
import { promptMatcher } from "#core/applications/prompts";
import { hasTraces, type StoredSpans, shelveArrivals, storeSpans } from "#core/applications/traces";
import { messageOf } from "#core/base";
import { READS_AT_ONCE } from "#core/store";
import type { Hosted, Team } from "#core/teams";
import { type Evaluation, evaluationsIn, refusedEvaluationsIn, type Span } from "#core/traces/otlp";
import { Workspace } from "#core/workspace";

const QUEUED_EVERY_MS = 60_000;

/** When this process last queued each team's traces. */
const queuedAt = new LRUCache<string, number>({ max: 10_000 });

/** All that becomes of the spans of one OTLP request before it is answered. */
export async function receiveSpans(hosted: Hosted, spans: readonly Span[]): Promise<StoredSpans> {
  const stored = await storeSpans(hosted.team, spans);
  // Each trace's evaluations go in turn, as they compete for one record.
  const byTrace = new Map<string, Evaluation[]>();
  for (const each of spans.flatMap(evaluationsIn)) byTrace.set(each.trace, [...(byTrace.get(each.trace) ?? []), each]);
  await pLimit(READS_AT_ONCE).map(byTrace.values(), async (evaluations) => {
    for (const each of evaluations) await recordFeedback(hosted.team, each);
  });
  await queueTakeIn(hosted);
  const refused = spans.flatMap(refusedEvaluationsIn);
  return { rejected: stored.rejected + refused.length, why: stored.why ?? refused[0] ?? null };
}

/** At most once a minute. What arrives in between waits for the next request, or for the tick. */
export async function queueTakeIn({ name, team, profile, service }: Hosted): Promise<void> {
  const [key, now] = [`${name} ${profile.origin}`, Date.parse(team.clock.now())];
  if (Math.abs(now - (queuedAt.get(key) ?? 0)) < QUEUED_EVERY_MS) return;
  queuedAt.set(key, now);
  // What was sent is stored, so its sender must not hear of a failure.
  await service.queue(name, { kind: "traces" }).catch((error: unknown) => team.progress.warn(messageOf(error)));
}

/** Does all that follows from the traces and feedback that have arrived. It is safe to repeat, and to cut short. */
export async function takeInTraces(team: Team): Promise<void> {
  if (!(await hasTraces(team))) return;
  const match = await promptMatcher(team, await Workspace.current(team));
  await shelveArrivals(team, async (record, conversation) => {
    const { skill, version } = (await match(conversation)) ?? record;
    return { skill, version, writes: await countAgain(team, record.id) };
  });
  await countFeedback(team);
}

import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { openCanaries } from "#core/applications/canary";
import { type AppTrace, findAppTrace } from "#core/applications/traces";
import type { Records, RecordWrite } from "#core/base";
import { type Feedback, feedback } from "#core/records";
import { READS_AT_ONCE, type Row, tryWrite } from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";
import { listIn, ratingId, ratings } from "./ratings.js";
import { toCount } from "./record.js";

/**
 * Gives each new score to its session's canary, and lists it under its trace's skill. One whose trace is yet to come, or
 * to be given a skill, is queued again then by `countAgain`.
 */
export async function countFeedback(team: Team): Promise<void> {
  const { records } = team;
  const queued = await toCount.list(records);
  if (queued.length === 0) return;
  const canaries = await openCanaries(team);
  const found = await pLimit(READS_AT_ONCE).map(queued, async (pointer) => ({
    pointer,
    row: await feedback.get(records, pointer.id),
    trace: await findAppTrace(records, pointer.id),
  }));
  // Oldest first, so that a canary hears a session's scores in their order.
  for (const { pointer, row, trace } of found.sort((a, b) =>
    (a.row?.value.at ?? "").localeCompare(b.row?.value.at ?? ""),
  )) {
    stopIfInterrupted(team);
    if (row && trace) await canaries.countScore(trace.sessionKey, row.value.score, trace.storedAt);
    // If the feedback has changed since, it is still queued.
    await tryWrite(records, [...(row && trace ? await listing(records, row, trace) : []), toCount.delete(pointer)]);
    // Lets requests and a signal in.
    await setImmediate();
  }
}

/** A late span may have given the trace another skill, or its session. */
async function listing(
  records: Records,
  row: Row<Feedback>,
  { id, skill, sessionKey }: AppTrace,
): Promise<RecordWrite[]> {
  const [given, session] = [row.value, sessionKey ?? id];
  if (skill === null) return [];
  if (skill !== given.skill)
    return [
      feedback.put(id, { ...given, skill }, row),
      listIn(skill, given, session),
      ...(given.skill === null ? [] : [ratings.remove(ratingId(given.skill, given))]),
    ];
  const listed = await ratings.get(records, ratingId(skill, given));
  return listed && listed.value.session !== session
    ? [ratings.put(listed.id, { ...listed.value, session }, listed)]
    : [];
}

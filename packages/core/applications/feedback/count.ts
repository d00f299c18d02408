import pLimit from "p-limit";
import { openCanaries } from "#core/applications/canary";
import { findAppTrace } from "#core/applications/traces";
import { feedback } from "#core/records";
import { READS_AT_ONCE, tryWrite } from "#core/store";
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
    if (row && trace) await canaries.countScore(trace.sessionKey, row.value.score);
    const skill = trace?.skill ?? null;
    const listing =
      row && skill !== null && skill !== row.value.skill
        ? [
            feedback.put(row.id, { ...row.value, skill }, row),
            listIn(skill, row.value, trace?.sessionKey ?? undefined),
            ...(row.value.skill === null ? [] : [ratings.remove(ratingId(row.value.skill, row.value))]),
          ]
        : [];
    // If the feedback has changed since, it is queued again.
    await tryWrite(records, [...listing, toCount.delete(pointer)]);
  }
}

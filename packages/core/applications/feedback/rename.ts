import {
  type AppTrace,
  latestAppTraces,
  MOVES_AT_ONCE,
  moveWrites,
  traceUse,
  traceUseOf,
} from "#core/applications/traces";
import type { Records, RecordWrite } from "#core/base";
import { currentName, feedback, isFromFeedback, proposals } from "#core/records";
import { ONLY, retryOnConflict } from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";
import type { Workspace } from "#core/workspace";
import { ratingId, ratings } from "./ratings.js";

/** Carries traces, their feedback and its proposals over to a skill's new name. Traces left under the old one show work to do. */
export async function followRenamedSkills(team: Team, workspace: Workspace): Promise<void> {
  const { records } = team;
  for (const { skill: from } of (await traceUseOf(records)).skills) {
    const to = from && (await currentName(records, workspace, from));
    if (!from || !to || to === from) continue;
    await retryOnConflict(async () => {
      for (const row of await proposals.list(records))
        if (isFromFeedback(row.value) && row.value.skill === from)
          await records.transact([proposals.put(row.id, { ...row.value, skill: to }, row)]);
    });
    while (await retryOnConflict(() => moveSome(team, from, to))) stopIfInterrupted(team);
  }
}

/** False once none is left. */
async function moveSome(team: Team, from: string, to: string): Promise<boolean> {
  const { records } = team;
  const use = await traceUse.get(records, ONLY);
  const traces = await latestAppTraces(team, from, MOVES_AT_ONCE);
  if (traces.length === 0) return false;
  const moves = traces.map((trace) => ({ from: trace, to: { ...trace, skill: to } }));
  const rated = await Promise.all(traces.map((trace) => moveFeedback(records, trace, to)));
  await records.transact([...moveWrites(use, moves), ...rated.flat()]);
  return true;
}

/** What the editor has read stays read. */
async function moveFeedback(records: Records, { id, skill }: AppTrace, to: string): Promise<RecordWrite[]> {
  const row = await feedback.get(records, id);
  const listed = row && (await ratings.get(records, ratingId(skill, row.value)));
  if (!row || !listed) return [];
  return [
    feedback.put(id, { ...row.value, skill: to }, row),
    ratings.delete(listed),
    ratings.overwrite(ratingId(to, row.value), listed.value),
  ];
}

// The day's sample is full by the morning, and a mistake that comes back after that must still be seen.
import { dayOf } from "#core/base";
import { getSkillState, type SkillState, skillStates } from "#core/records";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { promotionsBehind } from "#core/watch";
import type { Skill } from "#core/workspace";
import type { AppTrace } from "./app-trace.js";

/** For each check and version, so that one which always fails costs few writes, and crowds out no other. */
const NOTED_A_DAY = 10;
const KEPT = 100;

/** For a trace that the sample has no room for. It counts in no score and toward no revert, as it was picked for failing. */
export async function noteRelapse(
  team: Team,
  skill: Skill,
  { id, version, storedAt: at }: AppTrace,
  failed: readonly string[],
): Promise<void> {
  const isNews = ({ relapses }: SkillState): boolean => {
    const ofDay = relapses.filter((each) => each.version === version && dayOf(each.at, "UTC") === dayOf(at, "UTC"));
    const hasRoom = (check: string): boolean =>
      ofDay.filter((each) => each.failed.includes(check)).length < NOTED_A_DAY;
    return failed.some(hasRoom) && !relapses.some(({ trace }) => trace === id);
  };
  if (!isNews((await getSkillState(team.records, skill.name)).state)) return;
  if ((await promotionsBehind(team, skill, { madeAt: at, version })).isStale) return;
  await retryOnConflict(async () => {
    const { state, row } = await getSkillState(team.records, skill.name);
    if (!isNews(state)) return;
    const relapses = [...state.relapses, { trace: id, at, version, failed: [...failed] }].slice(-KEPT);
    await team.records.transact([skillStates.put(skill.name, { ...state, relapses }, row)]);
  });
}

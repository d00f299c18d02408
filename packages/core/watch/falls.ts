import { contentId, type DomainEvent } from "#core/base";
import { getSkillState, skillStates } from "#core/records";
import { retryOnConflict } from "#core/store";
import { announce, storeEvent, type Team } from "#core/teams";
import { productionOf } from "./production.js";

const FURTHER_FALL = 10;

/** A score has fallen when it drops below the threshold, or well below where it already was under it. */
function hasFallen(from: number, to: number, threshold: number): boolean {
  return to < threshold && (from >= threshold || from - to >= FURTHER_FALL);
}

/** Compares a skill's latest scoring run with the one before it, once. */
export async function noteFall(team: Team, skill: string, threshold: number): Promise<void> {
  const fall = await retryOnConflict(async () => {
    const { state, row } = await getSkillState(team.records, skill);
    const [run, to] = [state.recent.at(-1)?.run, productionOf(state, threshold).score];
    if (run === undefined || to === null || run === state.compared?.run) return undefined;
    const from = state.compared?.score;
    const event: DomainEvent | undefined =
      from !== undefined && hasFallen(from, to, threshold)
        ? { type: "score.fell", id: contentId("e", skill, run), skill, from, to }
        : undefined;
    await team.records.transact([
      skillStates.put(skill, { ...state, baseline: state.baseline ?? to, compared: { run, score: to } }, row),
      ...(event ? [storeEvent(team, event)] : []),
    ]);
    return event;
  });
  if (fall) await announce(team, fall);
}

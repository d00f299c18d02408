import { addDays } from "../calendar.js";
import type { AssertionResult } from "../checks/assertions.js";
import type { Correction } from "../memory/correction.js";
import { ruleId } from "../memory/rule.js";
import type { RecordWrite } from "../ports.js";
import { withScores } from "../scoring/history.js";
import { addResults } from "../scoring/tally.js";
import { pointers, type Row } from "../store/table.js";
import type { Team } from "../teams/team.js";
import { isStandingName } from "../workspace/layout.js";
import type { Skill, Workspace } from "../workspace/workspace.js";
import { countsAgainst, needsRevert, type Watch } from "./breaker.js";
import { fixedBy, recurred } from "./recurrence.js";
import { currentName, getSkillState, type SkillState, skillStates } from "./skill-state.js";
import { newestLive } from "./watch.js";

const KEPT = { correctionDays: 500, failures: 50 };

/** The skills whose breaker has tripped, so that a tick finds them without reading every skill's record. */
export const toRevert = pointers("to-revert");

/** The writes for a skill's record that has had errors counted in it. */
export function putCounts(skill: string, state: SkillState, previous: Row<SkillState> | undefined): RecordWrite[] {
  const isTripped = !isStandingName(skill) && state.promotions.some(needsRevert);
  return [skillStates.put(skill, state, previous), ...(isTripped ? [toRevert.overwrite(skill, skill)] : [])];
}

/** The writes that count people's corrections toward each skill's usual rate, and against its newest promotion. */
export async function noteCorrections(
  team: Team,
  workspace: Workspace,
  corrections: readonly Correction[],
): Promise<RecordWrite[]> {
  const bySkill = new Map<Skill, Correction[]>();
  for (const correction of corrections) {
    const { source, date, skill: tag } = correction;
    if (tag === null || source !== "person" || date === null) continue;
    const skill = workspace.findSkill(await currentName(team.records, workspace, tag));
    if (skill) bySkill.set(skill, [...(bySkill.get(skill) ?? []), correction]);
  }
  const writes: RecordWrite[] = [];
  for (const [skill, own] of bySkill) {
    const { state, row } = await getSkillState(team.records, skill.name);
    const newest = await newestLive(team, skill, state.promotions);
    const noted = own.reduce((next, each) => withCorrection(next, newest, each, workspace.timeZone), state);
    writes.push(...putCounts(skill.name, noted, row));
  }
  return writes;
}

export function withCorrection(
  state: SkillState,
  newest: Watch | undefined,
  correction: Correction,
  timeZone: string,
): SkillState {
  const { id, date, fix } = correction;
  const promotions = state.promotions.map((watch) => {
    const counts = watch.trial === newest?.trial && countsAgainst(watch, correction, timeZone);
    return {
      ...withRecurrence(watch, ruleId(fix ?? ""), correction, timeZone),
      corrections: counts ? [...new Set([...watch.corrections, id])].slice(0, watch.limit) : watch.corrections,
    };
  });
  return {
    ...state,
    promotions,
    correctionDays: state.correctionDays
      .concat(date ?? [])
      .sort()
      .slice(-KEPT.correctionDays),
  };
}

/** Notes that the mistake has come back, if this promotion placed the rule that a later correction asks for. */
export function withRecurrence(watch: Watch, rule: string, correction: Correction, timeZone: string): Watch {
  const { id, at, recordedAt } = correction;
  const isSince =
    !watch.awaitsMerge && countsAgainst({ ...watch, until: addDays(recordedAt, 1) }, correction, timeZone);
  const isBack = isSince && watch.rules.includes(rule) && !watch.recurrence.latest.some((each) => each.id === id);
  return isBack ? { ...watch, recurrence: recurred(watch.recurrence, id, at ?? recordedAt) } : watch;
}

/** Takes back what `noteCorrections` counted, when an entry's tag or date turns out to have been wrong. */
export async function unnoteCorrection(
  team: Team,
  workspace: Workspace,
  { id, skill, source, date }: Correction,
): Promise<void> {
  if (skill === null || source !== "person" || date === null) return;
  const name = await currentName(team.records, workspace, skill);
  const { state, row } = await getSkillState(team.records, name);
  const promotions = state.promotions.map((watch) => ({
    ...watch,
    corrections: watch.corrections.filter((each) => each !== id),
  }));
  const correctionDays = state.correctionDays.filter((_, index) => index !== state.correctionDays.indexOf(date));
  await team.records.transact([skillStates.put(name, { ...state, promotions, correctionDays }, row)]);
}

/** An advisory result is part of the skill's score, and never counts against a promotion. */
export function noteOutput(
  state: SkillState,
  output: { id: string; promotion: string | null; madeAt: string },
  scored: readonly AssertionResult[],
  run: string,
): SkillState {
  const results = scored.map(({ id, result }) => ({ id, result }));
  const counted = results.filter((_, index) => !scored[index]?.advisory);
  const assertions = counted.filter(({ result }) => result === "fail").map(({ id }) => id);
  const promotions = state.promotions.map((before) => {
    if (before.awaitsMerge || output.madeAt < before.liveAt) return before;
    const seen = { ...before.recurrence, outputs: before.recurrence.outputs + 1 };
    const isBack = assertions.length > 0 && fixedBy(before.sandbox).some((id) => assertions.includes(id));
    const watch = { ...before, recurrence: isBack ? recurred(seen, output.id, output.madeAt) : seen };
    if (watch.trial !== output.promotion) return watch;
    const failures = assertions.length === 0 ? watch.failures : [...watch.failures, { output: output.id, assertions }];
    const production = { ...watch.production, after: addResults(watch.production.after, counted) };
    return { ...watch, production, failures: failures.slice(-KEPT.failures) };
  });
  return withScores({ ...state, promotions }, output, results, run);
}

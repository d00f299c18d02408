import { addDays, type RecordWrite } from "#core/base";
import { type AssertionResult, addResults } from "#core/checks";
import { isStandingName, ruleId } from "#core/formats";
import {
  allRules,
  type Correction,
  corrections,
  currentName,
  fixedBy,
  getSkillState,
  recurred,
  type SkillState,
  skillStates,
  type Watch,
} from "#core/records";
import { addTask, type Row } from "#core/store";
import type { Team } from "#core/teams";
import { gist } from "#core/text";
import { countsAgainst, needsRevert, newestLive, withScores, withTrueDates } from "#core/watch";
import type { Skill, Workspace } from "#core/workspace";
import { RuleBook } from "./rule-book.js";
import { ruleTexts } from "./rule-text.js";

const KEPT = { correctionDays: 500, failures: 50, spareCorrections: 20 };

/** The writes for a skill's record that has had errors counted in it, with a task for the revert if its breaker trips. */
export function putCounts(
  team: Team,
  skill: string,
  state: SkillState,
  previous: Row<SkillState> | undefined,
): RecordWrite[] {
  const isTripped = !isStandingName(skill) && state.promotions.some(needsRevert);
  return [skillStates.put(skill, state, previous), ...(isTripped ? [addTask(team, "revert", skill)] : [])];
}

/** The writes that count people's corrections toward each skill's usual rate, and against its newest promotion. */
export async function noteCorrections(
  team: Team,
  workspace: Workspace,
  given: readonly Correction[],
): Promise<RecordWrite[]> {
  const bySkill = new Map<Skill, Correction[]>();
  for (const correction of given) {
    const { source, date, skill: tag } = correction;
    if (tag === null || source !== "person" || date === null) continue;
    const skill = workspace.findSkill(await currentName(team.records, workspace, tag));
    if (skill) bySkill.set(skill, [...(bySkill.get(skill) ?? []), correction]);
  }
  const writes: RecordWrite[] = [];
  for (const [skill, own] of bySkill) {
    const { state, row } = await getSkillState(team.records, skill.name);
    const newest = await newestLive(team, skill, state.promotions);
    const book = RuleBook.of(state.promotions.length > 0 ? await allRules(team.records) : []);
    const byError = own.some((each) => ruleTexts(each).length === 0)
      ? await rulesByError(team, state, book)
      : undefined;
    const noted = own.reduce(
      (next, each) => {
        const [text] = ruleTexts(each);
        const rule =
          text === undefined ? byError?.get(gist(each.error ?? "")) : (book.saying(text)?.id ?? ruleId(text));
        return withCorrection(next, newest, each, workspace.timeZone, rule);
      },
      withTrueDates(state, team.clock.now()),
    );
    writes.push(...putCounts(team, skill.name, noted, row));
  }
  return writes;
}

/** The promoted rules, by the words of each mistake behind them. Those words again, with no fix, are a repeat. */
async function rulesByError({ records }: Team, state: SkillState, book: RuleBook): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const id of new Set(state.promotions.flatMap(({ rules }) => rules))) {
    for (const { value } of await corrections.getMany(records, book.get(id)?.corrections ?? []))
      if (value.error) found.set(gist(value.error), id);
  }
  return found;
}

/** `rule` is the one that the correction asks for. */
export function withCorrection(
  state: SkillState,
  newest: Watch | undefined,
  correction: Correction,
  timeZone: string,
  rule = "",
): SkillState {
  const { id, date } = correction;
  const counted = state.promotions.map((watch) => {
    if (watch.trial !== newest?.trial || !countsAgainst(watch, correction, timeZone)) return watch;
    // Some may turn out to be repeats, so more are kept than it takes.
    const corrections = [...new Set([...watch.corrections, id])].slice(0, watch.limit + KEPT.spareCorrections);
    return { ...watch, corrections };
  });
  return {
    ...state,
    promotions: withRepeat(counted, rule, correction, timeZone),
    correctionDays: state.correctionDays
      .concat(date ?? [])
      .sort()
      .slice(-KEPT.correctionDays),
  };
}

/** If a promotion placed the rule that a later correction asks for, its mistake has come back, and no edit is blamed. */
export function withRepeat(
  promotions: readonly Watch[],
  rule: string,
  correction: Correction,
  timeZone: string,
): Watch[] {
  const { id, at, recordedAt } = correction;
  const isRepeat = promotions.some(({ rules }) => rules.includes(rule));
  return promotions.map((watch) => {
    if (!isRepeat) return watch;
    const corrections = watch.corrections.filter((each) => each !== id);
    if (!watch.rules.includes(rule)) return { ...watch, corrections };
    const isSince =
      !watch.awaitsMerge && countsAgainst({ ...watch, until: addDays(recordedAt, 1) }, correction, timeZone);
    const isBack = isSince && !watch.recurrence.latest.some((each) => each.id === id);
    return {
      ...watch,
      corrections,
      repeats: watch.corrections.includes(id)
        ? [...new Set([...watch.repeats, id])].slice(0, watch.limit)
        : watch.repeats,
      recurrence: isBack ? recurred(watch.recurrence, id, at ?? recordedAt) : watch.recurrence,
    };
  });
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
    repeats: watch.repeats.filter((each) => each !== id),
  }));
  const correctionDays = state.correctionDays.filter((_, index) => index !== state.correctionDays.indexOf(date));
  await team.records.transact([skillStates.put(name, { ...state, promotions, correctionDays }, row)]);
}

/** An advisory result is part of the skill's score, and never counts against a promotion. */
export function noteOutput(
  state: SkillState,
  output: { id: string; promotion: string | null; madeAt: string; madeWith?: readonly string[] | undefined },
  scored: readonly AssertionResult[],
  run: string,
): SkillState {
  const results = scored.map(({ id, result }) => ({ id, result }));
  const counted = results.filter((_, index) => !scored[index]?.advisory);
  const assertions = counted.filter(({ result }) => result === "fail").map(({ id }) => id);
  const promotions = state.promotions.map((before) => {
    const isMadeWith = output.madeWith?.includes(before.trial) ?? output.madeAt >= before.liveAt;
    if (before.awaitsMerge || !isMadeWith) return before;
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

import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { answeredTurn, openAppTrace } from "#core/applications/traces";
import {
  BudgetError,
  contentId,
  dayOf,
  InputError,
  ModelThrottledError,
  ModelUnavailableError,
  messageOf,
  NoModelError,
} from "#core/base";
import { type Assertion, AssertionResult, accountOf, mapWithinLimits, scoreOf, scoreOutput } from "#core/checks";
import { isStandingName, OUTPUTS_FOLDER } from "#core/formats";
import { isJudged, Panel, type Scored, scoreHybrid } from "#core/judging";
import { type Budget, openBudget, Slice } from "#core/llm";
import {
  failureIdOf,
  type GivenOutput,
  lessonsOf,
  Output,
  outputs,
  publishCorrections,
  recordCorrection,
  submitOutput,
  toScore,
} from "#core/memory";
import { currentName, getSkillState, MAX_CORRECTION_LENGTH } from "#core/records";
import { retryOnConflict } from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";
import { oneLine, plural, redact, shorten } from "#core/text";
import { enforceWatches, TrialReport } from "#core/trials";
import { taskOfTrace } from "#core/trials/sandbox";
import { noteFall, noteOutput, putCounts } from "#core/watch";
import { readText, type Skill, Workspace } from "#core/workspace";
import type { SweepOptions } from "./sweep.js";

/** Ctrl-C is handled between batches. */
const SCORED_AT_ONCE = 100;
const WEEK_MS = 7 * 24 * 60 * 60_000;
const WORTH_ANOTHER_RUN = [InputError, BudgetError, ModelUnavailableError, ModelThrottledError, NoModelError];

export const ScoredOutput = z.object({
  skill: z.string(),
  file: z.string(),
  score: z.number().describe("From 0 to 100; 0 when no assertion could be decided."),
  assertions: z.array(AssertionResult),
});
export type ScoredOutput = z.infer<typeof ScoredOutput>;

export const ScoreResult = z.object({
  results: z.array(ScoredOutput),
  problems: z
    .array(z.object({ skill: z.string(), message: z.string() }))
    .describe("Skills whose outputs wait, for their checklist or their judge."),
  reverts: z.array(TrialReport),
});
export type ScoreResult = z.infer<typeof ScoreResult>;

/** The scoring run: every output that hasn't been scored yet. */
export async function scoreNewOutputs(team: Team, options: SweepOptions = {}): Promise<ScoreResult> {
  const workspace = await Workspace.currentWithSettings(team);
  const skills =
    options.skill === undefined ? [...workspace.skills, workspace.standing] : [workspace.skill(options.skill)];
  const waiting: Output[] = [];
  for (const output of await outputs.findMany(team.records, await toScore.values(team.records))) {
    waiting.push({ ...output, skill: await currentName(team.records, workspace, output.skill) });
  }
  waiting.sort((a, b) => a.madeAt.localeCompare(b.madeAt) || a.name.localeCompare(b.name));
  const run = options.id ?? randomUUID();
  const result: Omit<ScoreResult, "reverts"> = { results: [], problems: [] };
  for (const skill of skills) {
    const own = waiting.filter((output) => output.skill === skill.name);
    if (own.length === 0 || !workspace.files.has(skill.checklistPath)) continue;
    try {
      const assertions = await checklistOf(workspace, skill);
      const panel = await panelFor(team, workspace, assertions, { ...options, id: run });
      for (const [index, output] of own.entries()) {
        stopIfInterrupted(team);
        const { results, outage } = await scoreStored(team, workspace, skill, panel, assertions, output);
        if (outage) {
          result.problems.push({ skill: skill.name, message: `${output.name} waits for the next run, as ${outage}.` });
          continue;
        }
        await keepScore(team, workspace, output, assertions, results, runFor(output, own.at(-1), run));
        result.results.push(scored(skill, `${OUTPUTS_FOLDER}/${skill.name}/${output.name}`, results));
        team.progress.update(`${skill.name}: scoring`, index + 1, own.length);
      }
    } catch (error) {
      // Its outputs stay queued, and what was judged is not paid for again.
      if (!WORTH_ANOTHER_RUN.some((Kind) => error instanceof Kind)) throw error;
      result.problems.push({ skill: skill.name, message: messageOf(error) });
    }
  }
  for (const { name } of skills) await noteFall(team, name, workspace.settings.threshold);
  await publishCorrections(team);
  return { ...result, reverts: await enforceWatches(team) };
}

/** A backlog counts as one run for each week, so that a skill's score says how it does now. */
function runFor({ madeAt }: Output, newest: Output | undefined, run: string): string {
  const weeks = Math.floor((Date.parse(newest?.madeAt ?? madeAt) - Date.parse(madeAt)) / WEEK_MS);
  return weeks === 0 ? run : `${run}-${weeks}`;
}

async function scoreStored(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  panel: Panel | undefined,
  assertions: readonly Assertion[],
  { content, trace }: Output,
): Promise<Scored> {
  if (trace === undefined) return scoreHybrid(panel, skill.name, assertions, await readText(team.blobs, content));
  const opened = await openAppTrace(team, trace);
  const turn = opened && answeredTurn(opened.conversation);
  const task = panel ? await taskOfTrace(team, workspace, skill, trace) : null;
  const whole = turn ? JSON.stringify(turn) : "";
  // The judge's raters were calibrated on replays, which it is shown in this form.
  const judged =
    turn && task ? accountOf({ reply: turn.steps.at(-1)?.text ?? "", files: [], steps: turn.steps }) : whole;
  const byCode = scoreOutput(assertions, whole);
  const { results, outage } = await scoreHybrid(panel, skill.name, assertions, judged, byCode, { task, trace });
  // A reason may quote the turn, and would outlive it.
  return { results: results.map(({ reason: _, ...result }) => result), outage };
}

/** Outputs that code has scored, on their text as it was given. It holds no secret, so it can be stored for a run. */
export const Scoring = z.object({
  snapshot: z.string(),
  skill: z.string(),
  keep: z.boolean(),
  outputs: z.array(
    z.object({
      file: z.string(),
      byCode: z.array(AssertionResult),
      forJudge: z.string().nullable(),
      kept: Output.nullable(),
    }),
  ),
});
export type Scoring = z.infer<typeof Scoring>;

/** Scores the given outputs. With `keep` they count as real use, once each, and their failures are logged. */
export async function scoreOutputs(
  team: Team,
  skillName: string,
  given: readonly (GivenOutput & { file: string })[],
  keep: boolean,
): Promise<ScoreResult> {
  return finishScoring(team, await startScoring(team, skillName, given, keep), randomUUID());
}

/** The part that calls no model. */
export async function startScoring(
  team: Team,
  skillName: string,
  given: readonly (GivenOutput & { file: string })[],
  keep: boolean,
): Promise<Scoring> {
  const workspace = await Workspace.currentWithSettings(team);
  const skill = workspace.skill(skillName);
  const assertions = await checklistOf(workspace, skill);
  const scoring: Scoring = { snapshot: workspace.snapshot, skill: skill.name, keep, outputs: [] };
  for (let start = 0; start < given.length; start += SCORED_AT_ONCE) {
    stopIfInterrupted(team);
    const batch = given.slice(start, start + SCORED_AT_ONCE);
    for (const [each, results] of mapWithinLimits(batch, (each) => [each, scoreOutput(assertions, each.text)] as const))
      scoring.outputs.push({
        file: each.file,
        byCode: withoutSecrets(results),
        forJudge: assertions.some(isJudged) ? redact(each.text) : null,
        kept: keep ? await submitOutput(team, skill, each) : null,
      });
    // Lets a signal in.
    await setImmediate();
  }
  return scoring;
}

/** Safe to repeat: nothing is judged or counted twice. */
export async function finishScoring(team: Team, scoring: Scoring, run: string): Promise<ScoreResult> {
  const workspace = await Workspace.at(team, scoring.snapshot);
  const skill = workspace.skill(scoring.skill);
  const assertions = await checklistOf(workspace, skill);
  const panel = await panelFor(team, workspace, assertions, { id: run });
  const judged = panel ? await judgeAll(panel, assertions, scoring) : [];
  const { results, problems }: Omit<ScoreResult, "reverts"> = { results: [], problems: [] };
  const toKeep: { kept: Output; decided: AssertionResult[] }[] = [];
  for (const [index, { file, byCode, kept }] of scoring.outputs.entries()) {
    const { results: decided = byCode, outage } = judged[index] ?? {};
    if (outage) problems.push({ skill: skill.name, message: `${file} is not fully scored, as ${outage}.` });
    else if (kept) toKeep.push({ kept, decided });
    results.push(scored(skill, file, decided));
  }
  toKeep.sort((a, b) => a.kept.madeAt.localeCompare(b.kept.madeAt));
  for (const [index, { kept, decided }] of toKeep.entries()) {
    stopIfInterrupted(team);
    await keepScore(team, workspace, kept, assertions, decided, runFor(kept, toKeep.at(-1)?.kept, run));
    team.progress.update(`${skill.name}: scoring`, index + 1, toKeep.length);
  }
  if (!scoring.keep) return { results, problems, reverts: [] };
  await noteFall(team, skill.name, workspace.settings.threshold);
  await publishCorrections(team);
  return { results, problems, reverts: await enforceWatches(team) };
}

/** A judge that stays throttled leaves the outputs that it hasn't reached for later, as one that is down does. */
async function judgeAll(
  panel: Panel,
  assertions: readonly Assertion[],
  { skill, outputs: all }: Scoring,
): Promise<Scored[]> {
  const judged: Scored[] = [];
  // Outputs with the same text go in turn, so that the later ones find the judgment stored.
  const byText = new Map<string, Promise<unknown>>();
  let outage: string | undefined;
  await new Slice(panel.team, Number.POSITIVE_INFINITY)
    .forEach(`${skill}: judging`, [...all.entries()], panel.model.concurrency, async ([index, each]) => {
      const text = each.forJudge ?? "";
      const judging = Promise.resolve(byText.get(text)).then(() =>
        scoreHybrid(panel, skill, assertions, text, each.byCode),
      );
      byText.set(text, judging);
      judged[index] = await judging;
    })
    .catch((error: unknown) => {
      if (!(error instanceof ModelThrottledError)) throw error;
      outage = `the judge is busy: ${error.message}`;
    });
  return all.map(({ byCode }, index) => judged[index] ?? { results: byCode, outage });
}

/** A checklist that code decides alone needs no budget, and no model is even chosen for it. */
async function panelFor(
  team: Team,
  { settings }: Workspace,
  assertions: readonly Assertion[],
  budget: Budget,
): Promise<Panel | undefined> {
  if (!assertions.some(isJudged)) return undefined;
  await openBudget(team, budget.id, budget, settings);
  return new Panel(team, budget.id, settings);
}

async function checklistOf(workspace: Workspace, skill: Skill): Promise<Assertion[]> {
  const assertions = await workspace.assertions(skill);
  if (assertions.length === 0) throw new InputError(`${skill.checklistPath}: there are no assertions to score on.`);
  return assertions;
}

function scored(skill: Skill, file: string, results: AssertionResult[]): ScoredOutput {
  return { skill: skill.name, file, score: scoreOf(results) ?? 0, assertions: withoutSecrets(results) };
}

function withoutSecrets(results: readonly AssertionResult[]): AssertionResult[] {
  return results.map((each) => (each.reason ? { ...each, reason: redact(each.reason) } : each));
}

async function keepScore(
  team: Team,
  workspace: Workspace,
  output: Output,
  assertions: readonly Assertion[],
  results: AssertionResult[],
  run: string,
): Promise<void> {
  // The standing instructions are scored by their chats. A failure there makes no rule, and reverts nothing.
  const isSkills = !isStandingName(output.skill);
  // The failure is logged first: it is stored once however often this runs, so a crash in between loses nothing.
  if (isSkills) await logFailure(team, workspace, output, assertions, results);
  await retryOnConflict(async () => {
    const [ticket, row] = [await toScore.get(team.records, output.id), await outputs.get(team.records, output.id)];
    if (ticket === undefined) return;
    const { state, row: stateRow } = await getSkillState(team.records, output.skill);
    await team.records.transact([
      toScore.delete(ticket),
      outputs.put(output.id, { ...output, results: results.map(({ id, result }) => ({ id, result })) }, row),
      ...(isSkills ? putCounts(team, output.skill, noteOutput(state, output, results, run), stateRow) : []),
    ]);
  });
}

async function logFailure(
  team: Team,
  workspace: Workspace,
  { skill, name, content, trace, madeAt }: Output,
  assertions: readonly Assertion[],
  results: readonly AssertionResult[],
): Promise<void> {
  const failed = results.filter(({ result, advisory }) => result === "fail" && !advisory);
  if (failed.length === 0) return;
  const lessonFor = await lessonsOf(team.records, skill);
  const rules = assertions
    .filter(({ id }) => failed.some((each) => each.id === id))
    .flatMap((each) => lessonFor(each) ?? [])
    .map(oneLine);
  // Agents read the log too, so a reason that only spells out the test is left out.
  const named = failed.map(({ id, reason = "" }) =>
    reason === "" || reason.startsWith("it must ") ? id : `${id} (${reason})`,
  );
  const fit = (text: string): string => shorten(redact(text), MAX_CORRECTION_LENGTH);
  const at = trace ? madeAt : team.clock.now();
  // An application fails the same way many times a day. Once a week is enough for the log.
  const week = Math.floor(Date.parse(madeAt) / WEEK_MS);
  const { duplicate } = await recordCorrection(team, workspace, {
    id: trace ? contentId("c", "traces", skill, week, named) : failureIdOf({ skill, content }),
    source: "scoring",
    date: dayOf(at, workspace.timeZone),
    at,
    foundIn: null,
    title: shorten(`${plural(failed.length, "assertion")} failed in ${name}`, 200),
    agent: null,
    skill,
    error: fit(oneLine(`${name} scored ${scoreOf(results)}%. Failed: ${named.join(", ")}.`)),
    fix: fit(rules.join("\n")) || null,
  });
  if (!duplicate) team.metrics.count("FailedOutputs", { skill, output: name });
}

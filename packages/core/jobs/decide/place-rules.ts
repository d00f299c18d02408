import { z } from "zod";
import { DarwinError, InputError } from "#core/base";
import { INSTRUCTION_PATHS } from "#core/formats";
import { allChecks, type Citation, checksIn, checksOf, citationsFor, citationsOf, withoutRules } from "#core/memory";
import {
  describeProofs,
  filesOf,
  getSkillState,
  getTrial,
  guardId,
  isActive,
  isLive,
  proofs,
  type Rule,
  skillSays,
  skillStates,
  stateOf,
  type Trial,
  trials,
  trialsByTime,
} from "#core/records";
import { addTask, newId, retryOnConflict, timeKey } from "#core/store";
import type { Team } from "#core/teams";
import { latestTrials, newTrial, reportTrial, startTrial, TrialReport } from "#core/trials";
import { Placement, refreshOffer, standingEdit, waitingOffer, whyNotEditable } from "#core/trials/editing";
import { promote } from "#core/trials/steps";
import { backUp, changeId, rewrite, Workspace } from "#core/workspace";
import { commitDecision } from "./approval.js";
import { findRule } from "./change-rules.js";

/** Someone else's edit may land between making this one and promoting it. */
const ATTEMPTS = 5;

const TRIALS_SEARCHED = 500;

export const PlacedRules = z.object({
  placed: z
    .array(z.object({ rule: z.string(), path: z.string(), line: z.int(), isNew: z.boolean() }))
    .describe("The lines of the standing instructions that say these rules, whether added now or there before."),
  trials: z.array(TrialReport).describe("The edit that added them, if one was needed."),
});
export type PlacedRules = z.infer<typeof PlacedRules>;

/**
 * Puts rules into the standing instructions on a person's word. They are in the team's files when it returns.
 * `saidBy` are the texts of lines that say them in other words.
 */
export async function placeRules(
  team: Team,
  ruleIds: readonly string[],
  by: string,
  saidBy: readonly string[] = [],
): Promise<PlacedRules> {
  const rules: Rule[] = [];
  for (const id of new Set(ruleIds)) {
    const { value: rule } = await findRule(team.records, id);
    if (!isActive(rule))
      throw new InputError(`Rule ${id} is ${stateOf(rule)}, so it was not placed. Approve it first.`);
    rules.push(rule);
  }
  const before = await Placement.of(team, await Workspace.currentWithSettings(team));
  const trial = await addToFiles(team, rules, by, saidBy);
  await refreshOffer(team);
  const after = await Placement.of(team, await Workspace.current(team));
  return {
    placed: rules.flatMap(({ id, text }) =>
      linesSaying(after, text, saidBy).map(({ path, line }) => ({
        rule: id,
        path,
        line,
        isNew: !linesSaying(before, text, saidBy).some((each) => each.path === path),
      })),
    ),
    trials: trial ? [await reportTrial(team, trial)] : [],
  };
}

/** A line for one folder doesn't stand in for a rule that a person wants everywhere. */
function linesSaying(placement: Placement, text: string, saidBy: readonly string[]): Citation[] {
  const cited = [...citationsOf(placement.files, saidBy, "same"), ...placement.cite(text)];
  const saying = cited.filter(({ says, isGeneral }) => says === "same" && isGeneral);
  return [...new Map(saying.map((each) => [`${each.path}:${each.line}`, each])).values()];
}

async function addToFiles(
  team: Team,
  rules: readonly Rule[],
  by: string,
  saidBy: readonly string[],
): Promise<Trial | undefined> {
  for (let attempt = 1; ; attempt++) {
    const id = await retryOnConflict(() => openApproved(team, rules, by, saidBy));
    if (id === undefined) return undefined;
    // Not left to the workflow, which a service doesn't wait for: the next rule must be added to this text.
    await promote(team, await getTrial(team.records, id));
    const trial = await startTrial(team, id);
    if (trial.verdict !== "failed") return trial;
    if (attempt === ATTEMPTS) throw new DarwinError(trial.reason);
  }
}

async function openApproved(
  team: Team,
  rules: readonly Rule[],
  by: string,
  saidBy: readonly string[],
): Promise<string | undefined> {
  const workspace = await Workspace.current(team);
  const placement = await Placement.of(team, workspace);
  const { name } = workspace.standing;
  const { state, row } = await getSkillState(team.records, name);
  const offer = (await waitingOffer(team, workspace))?.value;
  const additions = rules.map((rule) => {
    const lacking = placement.pathsFor(linesSaying(placement, rule.text, saidBy));
    // The sweep may know of a line in other words, in the file that it didn't offer the rule for.
    const offered = lacking.filter((path) =>
      offer?.files.some((file) => file.path === path && file.rules.includes(rule.id)),
    );
    return { rule, paths: offered.length > 0 ? offered : lacking };
  });
  const edit = await standingEdit(team, workspace, state, additions);
  if (edit === undefined) return undefined;
  const obstacle = await whyNotEditable(
    team,
    workspace,
    edit.files.map(({ path }) => path),
  );
  if (obstacle) throw new DarwinError(`${obstacle} No rule was added to it. Mend that, then approve the rule again.`);
  const at = team.clock.now();
  const opened = newTrial(team, workspace, workspace.standing, {
    kind: "instructions",
    sweep: "",
    fingerprint: edit.fingerprint,
    previous: newId("t", at),
    model: "none",
  });
  const proved = await proofs.findMany(
    team.records,
    edit.rules.map(({ id }) => id),
  );
  const trial: Trial = {
    ...opened,
    proofs: proved,
    ...edit,
    stage: "promote",
    approval: { by, at, change: changeId(edit.base, edit.files[0]?.content ?? "") },
    reason: `Approved by ${by}. ${describeProofs(proved) || "It was not tested."}`,
  };
  await backUp(team, `before approving ${trial.id}`);
  // The rules that are still on offer stay the latest trial, which is the one that waits for a person.
  const latestTrial = offer && !offer.prunes ? offer.id : trial.id;
  await team.records.transact([
    trials.put(trial.id, trial),
    trialsByTime.put(timeKey(at, trial.id), trial.id),
    skillStates.put(name, { ...state, latestTrial }, row),
    addTask(team, "trial", trial.id),
  ]);
  return trial.id;
}

type Named = Pick<Rule, "id" | "text">;

export const Unplaced = z.object({
  rule: z.string(),
  removedFrom: z.array(z.string()),
  stillSaidBy: z.array(z.string()).describe("As `path:line`."),
  checks: z.array(z.string()).describe("Its checks stay, as only a person takes one out."),
  guards: z.array(z.string()).default([]).describe("The ids of its guards, which stay on until a person decides."),
});
export type Unplaced = z.infer<typeof Unplaced>;

/** Takes the lines that Darwin added for these rules out of the standing instructions, and says what is left of them. */
export async function unplaceRules(team: Team, rules: readonly Named[]): Promise<Unplaced[]> {
  if (rules.length === 0) return [];
  const added = await linesAdded(team, rules);
  if (added.length > 0)
    await commitDecision(team, "before taking rules out of the instructions", async (workspace) => {
      const changes = added.map(({ path, own }) => rewrite(workspace, path, (text) => withoutRules(text, own)));
      return { files: (await Promise.all(changes)).flat() };
    });
  const after = await Workspace.current(team);
  const checks = await checksIn(team, after, after.standing);
  const guards = (await allChecks(after)).filter(({ check }) => check.enforce);
  return Promise.all(
    rules.map(async (rule) => ({
      rule: rule.id,
      removedFrom: added.flatMap(({ path, own }) => (own.includes(rule) ? path : [])),
      stillSaidBy: (await citationsFor(after, rule.text)).flatMap(({ path, line, says }) =>
        says === "same" ? `${path}:${line}` : [],
      ),
      checks: checksOf(rule, checks).map(({ id }) => id),
      guards: guards.flatMap(({ skill, check }) =>
        checksOf(rule, [check]).map(({ id }) => guardId(skill.checklistPath, id)),
      ),
    })),
  );
}

/** For each file, those of the rules that are in it because Darwin put them there. */
async function linesAdded(team: Team, rules: readonly Named[]): Promise<{ path: string; own: Named[] }[]> {
  const workspace = await Workspace.current(team);
  const added = [];
  for (const path of INSTRUCTION_PATHS) {
    const text = await workspace.text(path);
    const said = rules.filter((rule) => skillSays(text, rule));
    if (said.length === 0) continue;
    const where = (trial: Trial): boolean => trial.kind === "instructions" && isLive(trial);
    const { found } = await latestTrials(team, workspace, { skill: undefined, limit: TRIALS_SEARCHED, where });
    const ids = found.flatMap(filesOf).flatMap((edit) => (edit.path === path ? edit.rules : []));
    added.push({ path, own: said.filter(({ id }) => ids.includes(id)) });
  }
  return added.filter(({ own }) => own.length > 0);
}

import { z } from "zod";
import { InputError } from "#core/base";
import { Production } from "#core/formats";
import { proposalsWaiting } from "#core/jobs/decide";
import {
  Conflict,
  correctionsWithoutRule,
  heldCorrections,
  type RulesNow,
  riskTestFor,
  scoreInChats,
  timesBackIn,
  toScore,
  Unmatched,
  unmatchedCorrections,
  WithoutRule,
} from "#core/memory";
import {
  actions,
  allRules,
  getSkillState,
  getTrial,
  isPassedOn,
  lapsedRules,
  type Rule,
  stateOf,
  type Trial,
  toConsolidate,
  Verdict,
  waitingActions,
  waitsForPerson,
} from "#core/records";
import { describeOverBudget, getProfile, spendingOf, type Team } from "#core/teams";
import { oneLine, shorten } from "#core/text";
import { offeredTargets } from "#core/trials";
import { invitationTo, reportWaiting, waitingDraft } from "#core/trials/drafting";
import { describeLeft } from "#core/trials/editing";
import { statusOf } from "#core/verification";
import { judgeBreaker, livePromotions, productionOf } from "#core/watch";
import { isStanding, type Skill, Workspace } from "#core/workspace";
import { rulesAsOfNow } from "./boot.js";
import { waitingRules } from "./waiting-rules.js";

export const SkillStatus = Production.extend({
  skill: z.string(),
  baseline: z.number().nullable().describe("The score of its first scoring run."),
  recurrences: z.int().describe("How often a corrected mistake has come back."),
  pendingRules: z.int(),
  promotions: z.int(),
  latestTrial: z.object({ id: z.string(), verdict: z.enum([...Verdict.options, "reverted", "running"]) }).nullable(),
  watch: z
    .object({ trial: z.string(), until: z.string(), errors: z.int(), limit: z.int(), awaitsMerge: z.boolean() })
    .nullable()
    .describe("The newest promotion, while errors can still revert it."),
  problem: z.string().nullable().describe("Why its checklist or cases can't be read."),
});
export type SkillStatus = z.infer<typeof SkillStatus>;

export const Waiting = z.object({
  id: z.string(),
  skill: z.string().nullable(),
  kind: z.enum([
    "edit",
    "new skill",
    "draft",
    "held rule",
    "conflict",
    "withdrawn rule",
    "missing rule",
    "failed revert",
    "kept rule",
    "held correction",
    "action",
    "recommended rollback",
    "proposal",
  ]),
  reason: z.string(),
  conflict: Conflict.optional(),
});
export type Waiting = z.infer<typeof Waiting>;

export const Status = z.object({
  skills: z.array(SkillStatus),
  waiting: z.array(Waiting),
  unmatched: z.array(Unmatched).describe("Corrections that may be about a skill, for a person to assign."),
  withoutRule: z.array(WithoutRule).describe("Corrections that have made no rule, each with why and what to do."),
  rules: z.int(),
  unprocessed: z.object({ corrections: z.int(), outputs: z.int() }).describe("What the next run would take in."),
  halted: z.string().nullable().describe("Why a hosted team calls no model now."),
});
export type Status = z.infer<typeof Status>;

export async function status(team: Team): Promise<Status> {
  const workspace = await Workspace.currentWithSettings(team);
  const rules = await allRules(team.records);
  const skills: SkillStatus[] = [];
  const waiting: Waiting[] = await waitingRules(workspace, rules);
  const now = await rulesNow(team, workspace);
  for (const skill of workspace.skills) {
    const found = await lookAt(team, workspace, skill, rules, now);
    skills.push(found.status);
    waiting.push(...found.waiting);
  }
  if (workspace.files.has(workspace.standing.checklistPath))
    skills.push(await skillStatus(team, workspace, workspace.standing));
  waiting.push(...(await proposalsWaiting(team)));
  for (const target of await offeredTargets(team.records, workspace)) {
    const { latestTrial } = (await getSkillState(team.records, target.name)).state;
    const trial = latestTrial === null ? undefined : (await getTrial(team.records, latestTrial)).value;
    waiting.push(...(await waitingEdit(team, target, trial)));
  }
  const unprocessed = {
    corrections: (await toConsolidate.list(team.records)).length,
    outputs: (await toScore.list(team.records)).length,
  };
  for (const { value: held } of await heldCorrections.list(team.records)) {
    const reason = `"${shorten(oneLine([held.error, held.fix ?? []].flat().join(" => ")), 2000)}" It is from ${held.sentBy}, who is not a member.`;
    waiting.push({ id: held.id, skill: held.skill ?? null, kind: "held correction", reason });
  }
  for (const action of await actions.follow(team.records, await waitingActions.list(team.records))) {
    const { status, evidence } = statusOf(action, workspace.timeZone);
    const kind =
      status === "awaiting-approval" ? "action" : status === "regressed" ? "recommended rollback" : undefined;
    if (kind) waiting.push({ id: action.id, skill: action.agent, kind, reason: `${action.title}. ${evidence}` });
  }
  const unmatched = await unmatchedCorrections(team, workspace);
  return {
    skills,
    waiting,
    unmatched,
    withoutRule: await correctionsWithoutRule(team),
    rules: rules.filter(isPassedOn).length,
    unprocessed,
    halted: await whyHalted(team),
  };
}

export async function skillStatus(team: Team, workspace: Workspace, skill: Skill): Promise<SkillStatus> {
  const rules = await allRules(team.records);
  const now = await rulesNow(team, workspace);
  const { status } = await lookAt(team, workspace, skill, rules, now);
  if (!isStanding(skill)) return status;
  const { tallies, chats, recurrences } = await scoreInChats(team, workspace, rules.filter(isPassedOn));
  const runs = [{ run: "chats", outputs: chats, tallies }];
  const production = productionOf({ runs }, workspace.settings.threshold);
  return { ...status, ...production, recurrences: recurrences + status.recurrences, watch: null };
}

async function rulesNow(team: Team, workspace: Workspace): Promise<RulesNow> {
  const { book, behind } = await rulesAsOfNow(team, [], await riskTestFor(workspace));
  return { all: book.all, behind };
}

async function lookAt(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  rules: readonly Rule[],
  now: RulesNow,
): Promise<{ status: SkillStatus; waiting: Waiting[] }> {
  const waiting: Waiting[] = [];
  const { state } = await getSkillState(team.records, skill.name);
  const trial = state.latestTrial === null ? undefined : (await getTrial(team.records, state.latestTrial)).value;
  const live = await livePromotions(team, skill, state);
  const newest = live.at(-1);
  const draft = await waitingDraft(team, state);
  if (draft) {
    const reason = invitationTo(await reportWaiting(team, draft, skill));
    waiting.push({ id: draft.id, skill: skill.name, kind: "draft", reason });
  }
  waiting.push(...(await waitingEdit(team, skill, trial)));
  for (const { trial: id } of live.filter(({ kept }) => kept === "waiting")) {
    const { revert } = (await getTrial(team.records, id)).value;
    const reason = `Errors followed its edit: ${revert?.reason}. ${describeLeft(id, revert ?? {})}`;
    waiting.push({ id, skill: skill.name, kind: "kept rule", reason });
  }
  for (const { trial: id } of live.filter(({ alarmed }) => alarmed)) {
    waiting.push({
      id,
      skill: skill.name,
      kind: "failed revert",
      reason: (await getTrial(team.records, id)).value.revert?.failure ?? "",
    });
  }
  const status = {
    skill: skill.name,
    ...productionOf(state, workspace.settings.threshold),
    baseline: state.baseline,
    recurrences: await (isStanding(skill)
      ? timesBackIn(team.records, now, null, [])
      : timesBackIn(team.records, now, skill.name, live)),
    pendingRules: rules.filter((rule) => stateOf(rule, skill.name) === "pending").length,
    promotions: live.length,
    latestTrial: trial ? { id: trial.id, verdict: outcomeOf(trial) } : null,
    watch:
      newest && (newest.awaitsMerge || newest.until >= team.clock.now())
        ? {
            trial: newest.trial,
            until: newest.until,
            errors: judgeBreaker(newest).errors.length,
            limit: newest.limit,
            awaitsMerge: newest.awaitsMerge,
          }
        : null,
    problem: await problemOf(workspace, skill),
  };
  return { status, waiting };
}

async function waitingEdit({ records }: Team, { name, hash }: Skill, trial: Trial | undefined): Promise<Waiting[]> {
  if (!trial || !waitsForPerson(trial) || trial.base !== hash || (await lapsedRules(records, trial)).length > 0)
    return [];
  return [{ id: trial.id, skill: name, kind: trial.kind === "new-skill" ? "new skill" : "edit", reason: trial.reason }];
}

async function whyHalted(team: Team): Promise<string | null> {
  const profile = await getProfile(team.records);
  if (profile === undefined) return null;
  if (profile.paused) return "The team is paused. Corrections are still taken.";
  const spending = await spendingOf(team, profile);
  return spending.overBudget ? describeOverBudget(spending) : null;
}

function outcomeOf({ verdict, revert }: Trial): Verdict | "reverted" | "running" {
  return revert?.at ? "reverted" : (verdict ?? "running");
}

async function problemOf(workspace: Workspace, skill: Skill): Promise<string | null> {
  try {
    await workspace.assertions(skill);
    await workspace.cases(skill);
    return null;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

import { z } from "zod";
import { DarwinError, InputError, NotFoundError } from "#core/base";
import { HeldCorrection } from "#core/memory";
import {
  chosenCandidate,
  filesOf,
  getSkillState,
  getTrial,
  isLive,
  lapsedRules,
  rulesOf,
  stateOf,
  type Trial,
  trials,
  waitsForPerson,
} from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { changedSince, reportTrial, restartTrial, settle, TrialReport, targetNamed, targetOf } from "#core/trials";
import { DraftReport, waitingDraft } from "#core/trials/drafting";
import { whyNotEditable } from "#core/trials/editing";
import { ActionReport } from "#core/verification";
import { confirmKept, livePromotions, showsIn } from "#core/watch";
import { backUp, changeId, isStanding, type Skill, standingAt, Workspace } from "#core/workspace";
import { approveAction, rejectAction } from "./decide-action.js";
import { decideDraft } from "./decide-draft.js";
import { checkOffered, decideAndPlace, leaveOut, RulesOutcome } from "./decide-offer.js";
import { DecidedProposal, dropProposal, keepProposal } from "./decide-proposal.js";
import { asReason, DecidedRules, type RuleDecision, type RuleScope } from "./decide-rules.js";
import { keepRule } from "./keep-rule.js";
import { placeRules } from "./place-rules.js";
import { decideHeld } from "./review.js";

export const Decided = z.union([
  z.object({ trial: TrialReport }),
  DecidedProposal,
  z.object({ draft: DraftReport }),
  z.object({ action: ActionReport }),
  z.object({
    rule: DecidedRules.shape.rules.element,
    rivals: DecidedRules.shape.rules.describe("Rules that conflict with it, now turned down."),
    ...RulesOutcome.omit({ rules: true }).shape,
  }),
  z.object({ correction: HeldCorrection.extend({ isApproved: z.boolean() }) }),
]);
export type Decided = z.infer<typeof Decided>;

/** Promotes a trial's edit on a person's word, adds drafted checks, or releases a rule. `target` is an id, or a skill with one thing waiting. */
export async function approve(
  team: Team,
  target: string,
  by: string,
  without: readonly string[] = [],
  why?: string,
  only?: readonly string[],
  scope: RuleScope = {},
): Promise<Decided> {
  const id = await waitingId(team, target, scope);
  if (id.startsWith("p-")) return keepProposal(team, id, without, (confirmed) => keepRule(team, confirmed, by));
  if (id.startsWith("d-") && !only) return { draft: await decideDraft(team, id, without) };
  if (without.length > 0 || only) return { trial: await approveInPart(team, id, by, { without, only, why }) };
  if (id.startsWith("a-")) return { action: await approveAction(team, id) };
  if (id.startsWith("h-")) return { correction: await decideHeld(team, id, true) };
  if (id.startsWith("r-")) return decideRule(team, { rules: [id], decision: "approve", reason: why, ...scope }, by);
  return { trial: await approveTrial(team, id, by, why) };
}

/** Of the rules on offer, places `only` or else the rest, and leaves `without` out for good. Any others stay on offer. */
async function approveInPart(
  team: Team,
  id: string,
  by: string,
  { without, only, why }: { without: readonly string[]; only: readonly string[] | undefined; why: string | undefined },
): Promise<TrialReport> {
  const offer = id.startsWith("t-") ? (await findTrial(team, id)).value : undefined;
  if (offer?.kind !== "instructions")
    throw new InputError(`Only a draft or an offer of rules can be approved in part, and ${id} is neither.`);
  checkOffered(offer, [...without, ...(only ?? [])]);
  const chosen = (only ?? offer.rules.map((rule) => rule.id)).filter((rule) => !without.includes(rule));
  const workspace = await Workspace.current(team);
  refuseIfChanged(workspace, offer, standingAt(offer.path, workspace.files));
  await leaveOut(team, offer, without);
  const left = (await findTrial(team, id)).value;
  if (chosen.length > 0 && waitsForPerson(left) && left.rules.every((rule) => chosen.includes(rule.id)))
    return approveTrial(team, id, by, why);
  const [placement] = (await placeRules(team, chosen, by)).trials;
  return placement ?? reportTrial(team, (await findTrial(team, id)).value);
}

function refuseIfChanged(workspace: Workspace, trial: Trial, skill: Skill): void {
  const changed = skill.hash === trial.base ? changedSince(workspace, trial) : skill.path;
  if (changed === undefined) return;
  throw new InputError(
    `${changed} has changed since trial ${trial.id}, and an approval holds for one exact text. "darwin sweep" tries the edit on the new text.`,
  );
}

async function approveTrial(team: Team, id: string, by: string, why: string | undefined): Promise<TrialReport> {
  const workspace = await Workspace.current(team);
  const row = await findTrial(team, id);
  const trial = row.value;
  const candidate = chosenCandidate(trial);
  if (candidate === undefined) throw new InputError(`Trial ${id} made no edit, so there is nothing to approve.`);
  if (trial.stage !== "done") throw new InputError(`Trial ${id} has not finished. "darwin sweep" carries it on.`);
  const skill = (await targetOf(team.records, workspace, trial)) ?? workspace.skill(trial.skill);
  if (await confirmKept(team, skill.name, id)) return reportTrial(team, trial);
  const obstacle = await whyNotEditable(team, workspace, [skill.path]);
  if (obstacle) throw new DarwinError(`${obstacle} Nothing was promoted. Mend that, then approve it again.`);
  if (isLive(trial) && skill.hash === candidate.content) throw new InputError(`Trial ${id} is already promoted.`);
  refuseIfChanged(workspace, trial, skill);
  const lapsed = await lapsedRules(team.records, trial);
  if (lapsed.length > 0)
    throw new InputError(
      `Trial ${id} adds ${lapsed.join(" and ")}, which has been turned down since. Approve the rule first, with --again.`,
    );
  await backUp(team, `before approving ${id}`);
  const approval = { by, at: team.clock.now(), change: changeId(trial.base, candidate.content) };
  const reason = [
    `Approved by ${by}${why ? `: ${asReason(why).replace(/\.$/, "")}` : ""}.`,
    candidate.decision?.reason ?? "It was not tested.",
  ].join(" ");
  return reportTrial(team, await restartTrial(team, row, { stage: "promote", skill: skill.name, approval, reason }));
}

/** Turns down an edit or a rule. It is remembered, and not tried again unless a person approves it. */
export async function reject(
  team: Team,
  target: string,
  by: string,
  why: string | undefined,
  scope: RuleScope = {},
): Promise<Decided> {
  const id = await waitingId(team, target, scope);
  if (id.startsWith("p-")) return dropProposal(team, id);
  if (id.startsWith("d-")) return { draft: await decideDraft(team, id, null) };
  const reason = `Rejected by ${by}${why ? `: ${asReason(why)}` : "."}`;
  if (id.startsWith("a-")) return { action: await rejectAction(team, id, reason) };
  if (id.startsWith("h-")) return { correction: await decideHeld(team, id, false) };
  const skill = id === target ? scope.skill : target;
  if (id.startsWith("r-"))
    return decideRule(team, { rules: [id], decision: "reject", reason: why, ...scope, skill }, by);
  const row = await findTrial(team, id);
  if (!waitsForPerson(row.value)) {
    throw new InputError(
      `Trial ${id} is not waiting for a decision.${isLive(row.value) ? ` "darwin revert ${id}" takes it out.` : ""}`,
    );
  }
  await settle(team, row, "rejected", reason);
  return { trial: await reportTrial(team, (await getTrial(team.records, id)).value) };
}

/** Takes out one promotion, or a skill's newest. */
export async function revert(team: Team, target: string, by: string, why: string | undefined): Promise<TrialReport> {
  const workspace = await Workspace.current(team);
  const row = await findTrial(
    team,
    isId(workspace, target)
      ? target
      : await newestPromotion(team, workspace, await targetNamed(team.records, workspace, target)),
  );
  const trial = row.value;
  const skill = (await targetOf(team.records, workspace, trial)) ?? workspace.skill(trial.skill);
  const candidate = trial.promotedAt === null ? undefined : chosenCandidate(trial);
  // What counts is the text in front of the person: a revert on one git branch leaves the edit on another.
  if (candidate === undefined || !(await isInPlace(team, workspace, skill, trial))) {
    const state =
      candidate === undefined
        ? "was never promoted"
        : trial.revert?.at
          ? "is already reverted"
          : `is not in ${skill.path} any more`;
    throw new InputError(`There is no promotion to revert: trial ${row.id} ${state}.`);
  }
  const cause = { by: "person" as const, reason: askedBy(by, why), errors: [], at: null, failure: null };
  return reportTrial(team, await restartTrial(team, row, { stage: "revert", revert: cause }));
}

/** Whether any of its edit shows in any of its files. */
async function isInPlace(team: Team, { files }: Workspace, skill: Skill, trial: Trial): Promise<boolean> {
  for (const { path, base, content } of filesOf(trial))
    if (await showsIn(team, isStanding(skill) ? standingAt(path, files) : skill, { from: base, to: content }))
      return true;
  return false;
}

async function newestPromotion(team: Team, workspace: Workspace, skill: Skill): Promise<string> {
  const { state } = await getSkillState(team.records, skill.name);
  // Their promotions may be in either file.
  for (const { trial } of isStanding(skill) ? state.promotions.toReversed() : [])
    if (await isInPlace(team, workspace, skill, (await getTrial(team.records, trial)).value)) return trial;
  const id = (await livePromotions(team, skill, state)).at(-1)?.trial ?? state.latestTrial;
  if (id === null) throw new InputError(`${skill.name} has no promotion to revert.`);
  return id;
}

export function isId(workspace: Workspace, target: string): boolean {
  return /^[trhdap]-/.test(target) && workspace.findSkill(target) === undefined;
}

export async function findTrial(team: Team, id: string): Promise<Row<Trial>> {
  const row = await trials.get(team.records, id);
  if (row === undefined) throw new NotFoundError(`There is no trial ${id}. "darwin history" lists them.`);
  return row;
}

async function waitingId(team: Team, target: string, { skill, again }: RuleScope): Promise<string> {
  const workspace = await Workspace.currentWithSettings(team);
  if ((skill !== undefined || again) && !target.startsWith("r-"))
    throw new InputError(`Only a rule is decided for one skill, or again, and ${target} is no rule's id.`);
  if (isId(workspace, target)) return target;
  const { name } = await targetNamed(team.records, workspace, target);
  const { state } = await getSkillState(team.records, name);
  const [{ latestTrial }, draft] = [state, await waitingDraft(team, state)];
  const trial = latestTrial === null ? undefined : (await getTrial(team.records, latestTrial)).value;
  // With the checks in place an undecided edit can be tested, which is better than taking it on trust.
  if (draft && trial?.verdict !== "awaiting-approval") return draft.id;
  if (trial && waitsForPerson(trial)) return trial.id;
  const own = await rulesOf(team.records, name);
  const held = own.filter((rule) => stateOf(rule, name) === "held").map(({ id }) => id);
  const withdrawn = own.find((rule) => stateOf(rule, name) === "withdrawn");
  if (held.length === 0 && withdrawn)
    throw new InputError(
      `No edit is waiting for ${name}. To decide on its withdrawn rule, give "${withdrawn.id} --skill ${name}".`,
    );
  if (held.length > 1) throw new InputError(`${name} has several held rules. Name one: ${held.join(", ")}.`);
  if (held[0] === undefined) throw new InputError(`Nothing is waiting for ${name}. "darwin status" shows what is.`);
  return held[0];
}

async function decideRule(team: Team, decision: RuleDecision, by: string): Promise<Decided> {
  const { rules, ...placing } = await decideAndPlace(team, decision, by);
  const [rule, ...rivals] = rules;
  return Decided.parse({ rule, rivals, ...placing });
}

export function askedBy(by: string, why: string | undefined): string {
  return `asked for by ${by}${why ? `: ${asReason(why)}` : ""}`;
}

import { DecidedProposal, dropProposal, keepProposal } from "./decide-proposal.js";
import { keepRule } from "./keep-rule.js";
import { z } from "zod";
import { DraftReport, waitingDraft } from "../drafting/draft.js";
import { InputError, NotFoundError } from "../errors.js";
import { targetNamed, targetOf } from "../evolution/offer.js";
import { settle } from "../evolution/settle.js";
import { getSkillState } from "../evolution/skill-state.js";
import {
  chosenCandidate,
  getTrial,
  isLive,
  lapsedRules,
  type Trial,
  trials,
  waitsForPerson,
} from "../evolution/trial.js";
import { reportTrial, TrialReport } from "../evolution/trial-report.js";
import { livePromotions, showsIn } from "../evolution/watch.js";
import { HeldCorrection } from "../memory/held-correction.js";
import { allRules, stateFor } from "../memory/rule.js";
import type { Row } from "../store/table.js";
import type { Team } from "../teams/team.js";
import { redact } from "../text/redact.js";
import { oneLine, shorten } from "../text/wording.js";
import { ActionReport } from "../verification/summary.js";
import { restartTrial } from "../workflows/start.js";
import { changeId } from "../workspace/boundaries.js";
import { type Skill, Workspace } from "../workspace/workspace.js";
import { backUp } from "./backup.js";
import { approveAction, rejectAction } from "./decide-action.js";
import { decideDraft } from "./decide-draft.js";
import { DecidedRule, decideRules, type RuleDecision } from "./decide-rules.js";
import { decideHeld } from "./review.js";

export const Decided = z.union([
  z.object({ trial: TrialReport }),
  DecidedProposal,
  z.object({ draft: DraftReport }),
  z.object({ action: ActionReport }),
  z.object({
    rule: DecidedRule,
    rivals: z.array(DecidedRule).describe("Rules that conflict with it, now turned down."),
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
): Promise<Decided> {
  const workspace = await Workspace.currentWithSettings(team);
  const id = await waitingId(team, workspace, target);
  if (id.startsWith("p-")) return keepProposal(team, id, without, (confirmed) => keepRule(team, confirmed, by));
  if (id.startsWith("d-")) return { draft: await decideDraft(team, id, without) };
  if (without.length > 0) throw new InputError(`Only a draft can be approved in part, and ${id} is none.`);
  if (id.startsWith("a-")) return { action: await approveAction(team, id) };
  if (id.startsWith("h-")) return { correction: await decideHeld(team, id, true) };
  if (id.startsWith("r-")) return decideRule(team, id, "approve");
  const row = await findTrial(team, id);
  const trial = row.value;
  const candidate = chosenCandidate(trial);
  if (candidate === undefined) throw new InputError(`Trial ${id} made no edit, so there is nothing to approve.`);
  if (trial.stage !== "done") throw new InputError(`Trial ${id} has not finished. "darwin sweep" carries it on.`);
  const skill = (await targetOf(team.records, workspace, trial)) ?? workspace.skill(trial.skill);
  if (isLive(trial) && skill.hash === candidate.content) throw new InputError(`Trial ${id} is already promoted.`);
  if (skill.hash !== trial.base) {
    throw new InputError(
      `${skill.path} has changed since trial ${id}, and an approval holds for one exact text. "darwin sweep" tries the edit on the new text.`,
    );
  }
  const lapsed = await lapsedRules(team.records, trial);
  if (lapsed.length > 0)
    throw new InputError(
      `Trial ${id} adds ${lapsed.join(" and ")}, which has been turned down since. Approve the rule first.`,
    );
  await backUp(team, `before approving ${id}`);
  const approval = { by, at: team.clock.now(), change: changeId(trial.base, candidate.content) };
  const reason = [
    `Approved by ${by}${why ? `: ${asReason(why).replace(/\.$/, "")}` : ""}.`,
    candidate.decision?.reason ?? "It was not tested.",
  ].join(" ");
  return {
    trial: await reportTrial(
      team,
      await restartTrial(team, row, { stage: "promote", skill: skill.name, approval, reason }),
    ),
  };
}

/** Turns down an edit or a rule. It is remembered, and not tried again unless a person approves it. */
export async function reject(team: Team, target: string, by: string, why: string | undefined): Promise<Decided> {
  const id = await waitingId(team, await Workspace.currentWithSettings(team), target);
  if (id.startsWith("p-")) return dropProposal(team, id);
  if (id.startsWith("d-")) return { draft: await decideDraft(team, id, null) };
  const reason = `Rejected by ${by}${why ? `: ${asReason(why)}` : "."}`;
  if (id.startsWith("a-")) return { action: await rejectAction(team, id, reason) };
  if (id.startsWith("h-")) return { correction: await decideHeld(team, id, false) };
  if (id.startsWith("r-")) return decideRule(team, id, "reject");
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
    isId(workspace, target) ? target : await newestPromotion(team, await targetNamed(team.records, workspace, target)),
  );
  const trial = row.value;
  const skill = (await targetOf(team.records, workspace, trial)) ?? workspace.skill(trial.skill);
  const candidate = trial.promotedAt === null ? undefined : chosenCandidate(trial);
  // What counts is the text in front of the person: a revert on one git branch leaves the edit on another.
  if (candidate === undefined || !(await showsIn(team, skill, { from: trial.base, to: candidate.content }))) {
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

async function newestPromotion(team: Team, skill: Skill): Promise<string> {
  const { state } = await getSkillState(team.records, skill.name);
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

async function waitingId(team: Team, workspace: Workspace, target: string): Promise<string> {
  if (isId(workspace, target)) return target;
  const { name } = await targetNamed(team.records, workspace, target);
  const { state } = await getSkillState(team.records, name);
  const [{ latestTrial }, draft] = [state, await waitingDraft(team, state)];
  const trial = latestTrial === null ? undefined : (await getTrial(team.records, latestTrial)).value;
  // With the checks in place an undecided edit can be tested, which is better than taking it on trust.
  if (draft && trial?.verdict !== "awaiting-approval") return draft.id;
  if (trial && waitsForPerson(trial)) return trial.id;
  const held = (await allRules(team.records))
    .filter((rule) => rule.status === "held" && stateFor(rule, name))
    .map(({ id }) => id);
  if (held.length > 1) throw new InputError(`${name} has several held rules. Name one: ${held.join(", ")}.`);
  if (held[0] === undefined) throw new InputError(`Nothing is waiting for ${name}. "darwin status" shows what is.`);
  return held[0];
}

async function decideRule(team: Team, id: string, decision: RuleDecision["decision"]): Promise<Decided> {
  const [rule, ...rivals] = (await decideRules(team, { rules: [id], decision })).rules;
  return Decided.parse({ rule, rivals });
}

export function askedBy(by: string, why: string | undefined): string {
  return `asked for by ${by}${why ? `: ${asReason(why)}` : ""}`;
}

function asReason(text: string): string {
  return shorten(oneLine(redact(text)), 500);
}

import { z } from "zod";
import { canarySetting } from "#core/applications/canary";
import {
  chosenCandidate,
  getSkillState,
  isInCanary,
  isLive,
  lapsedRules,
  type Trial,
  Verdict,
  waitsForPerson,
  wasCutShort,
} from "#core/records";
import type { Team } from "#core/teams";
import { findDraft, waitingDraft } from "#core/trials/drafting";
import { Workspace } from "#core/workspace";
import { hasHadCanary, needsCanary } from "./canary.js";
import { changedSince, targetOf } from "./offer.js";

export const Choice = z.object({ label: z.string(), effect: z.string().describe("What will happen, in a sentence.") });
export type Choice = z.infer<typeof Choice>;

/** Every screen shows these, and works out no state of its own. */
export const TrialStanding = z.object({
  state: z
    .enum([
      ...Verdict.options,
      "running",
      "awaiting-checks",
      "awaiting-test",
      "outdated",
      "in a canary",
      "reverting",
      "reverted",
    ])
    .describe("Where it stands now. It is `outdated` once its skill or rules have changed, or a newer edit is there."),
  needsDecision: z.boolean().describe("It is among the things that wait for a person."),
  choices: z
    .object({ approve: Choice, reject: Choice, revert: Choice })
    .partial()
    .describe("What a person can do with it now."),
});
export type TrialStanding = z.infer<typeof TrialStanding>;

export async function standingOf(team: Team, trial: Trial): Promise<TrialStanding> {
  const settled = (state: TrialStanding["state"], choices: TrialStanding["choices"] = {}): TrialStanding => ({
    state,
    needsDecision: false,
    choices,
  });
  if (trial.stage !== "done" || trial.verdict === null)
    return settled(trial.stage === "revert" ? "reverting" : "running");
  if (isInCanary(trial))
    return settled("in a canary", {
      reject: { label: "End the canary", effect: "The edit is taken out of every session at once." },
    });
  const state = trial.revert?.at ? "reverted" : trial.verdict;
  if (isLive(trial) || trial.revert?.kept) {
    const effect = `Its lines are taken out of ${trial.skill}, and later edits are kept. It is not tried again unless a person asks.`;
    return settled(state, { revert: { label: "Revert", effect } });
  }
  const isOut = state === "rejected" || state === "reverted";
  if (chosenCandidate(trial) === undefined || !(isOut || waitsForPerson(trial))) return settled(state);

  const workspace = await Workspace.current(team);
  const skill = await targetOf(team.records, workspace, trial);
  const { state: ofSkill } = await getSkillState(team.records, skill?.name ?? trial.skill);
  const isCurrent =
    ofSkill.latestTrial === trial.id &&
    skill?.hash === trial.base &&
    changedSince(workspace, trial) === undefined &&
    (await lapsedRules(team.records, trial)).length === 0;
  if (!isCurrent) return settled(isOut ? state : "outdated");
  const effect = effectOfApproval(workspace, { ...trial, skill: skill.name });
  if (isOut) return settled(state, { approve: { label: "Approve after all", effect } });
  // With checks in place an undecided edit can be tested, which is better than taking it on trust.
  if (state !== "awaiting-approval") {
    if (await waitingDraft(team, ofSkill)) return settled("awaiting-checks");
    if (trial.draft && (await findDraft(team, trial.draft)).value.status === "approved")
      return settled("awaiting-test");
  }
  const reject = { label: "Reject", effect: "It is not tried again unless a person asks." };
  const choices = { approve: { label: "Approve", effect }, reject };
  // The edit itself may be what makes its test fail.
  if (wasCutShort(trial)) return settled(state, state === "failed" ? { reject } : choices);
  return { state, needsDecision: true, choices };
}

function effectOfApproval(workspace: Workspace, trial: Trial): string {
  const { kind, skill, rules, proofs } = trial;
  const isProved = ({ id }: { id: string }): boolean =>
    proofs.some(({ rule, finding }) => rule === id && finding === "better");
  const isShown =
    chosenCandidate(trial)?.decision?.finding === "better" || (proofs.length > 0 && rules.every(isProved));
  const caution = isShown ? "" : " It has not been shown to help.";
  if (needsCanary(workspace, trial) && !hasHadCanary(trial))
    return `It goes to ${canarySetting(workspace, skill)?.share}% of new sessions, and is promoted if they do better with it.${caution}`;
  const watch = kind === "instructions" ? ". Only a person can revert it." : ", and is reverted if errors follow.";
  return `It goes into ${skill} now${watch}${caution}`;
}

import { z } from "zod";
import { unifiedDiff } from "#core/memory";
import {
  CanaryReport,
  Candidate,
  chosenCandidate,
  corrections,
  Decision,
  filesOf,
  Proof,
  requests,
  rules,
  Trial,
  Verdict,
  waitsForPerson,
} from "#core/records";
import type { Team } from "#core/teams";
import { DraftReport, findDraft, invitationTo, reportDraft } from "#core/trials/drafting";
import { readText } from "#core/workspace";
import { canaryNow } from "./canary.js";
import { rulesBehind } from "./settle.js";
import { standingOf, TrialStanding } from "./trial-state.js";

/** A trial as people and scripts are shown it. */
export const TrialReport = z.object({
  id: z.string(),
  kind: Trial.shape.kind.unwrap(),
  skill: z.string(),
  createdAt: z.string(),
  finished: z.boolean().describe("Until it is, the verdict is not the last word."),
  verdict: Verdict,
  reason: z.string(),
  model: z.string(),
  waiting: z.boolean().describe("A person may approve or reject it."),
  // A run's result is stored with its reports, and an earlier release wrote none of these.
  state: TrialStanding.shape.state.default("outdated"),
  needsDecision: TrialStanding.shape.needsDecision.default(false),
  choices: TrialStanding.shape.choices.default({}),
  corrections: z.array(
    z.object({ id: z.string(), source: z.string(), error: z.string().nullable(), fix: z.string().nullable() }),
  ),
  requests: z.array(z.string()).describe("Those that a new skill answers."),
  rules: z.array(z.object({ id: z.string(), text: z.string() })),
  edit: Candidate.pick({ origin: true, diagnosis: true, risks: true, steps: true, wrote: true })
    .extend({ diff: z.string() })
    .nullable(),
  sandbox: Decision.nullable(),
  proofs: z.array(Proof).default([]).describe("What each rule showed on its own check."),
  judged: Candidate.shape.judged.unwrap(),
  draft: DraftReport.nullable().describe("The checks that it drafted."),
  approvedBy: z.string().nullable(),
  promotedAt: z.string().nullable(),
  revert: Trial.shape.revert,
  secondLook: Trial.shape.secondLook,
  canary: CanaryReport.optional().describe("While it runs, the verdict is `indecisive`."),
});
export type TrialReport = z.infer<typeof TrialReport>;

export async function reportTrial(team: Team, trial: Trial): Promise<TrialReport> {
  const { id, kind, skill, createdAt, model, promotedAt, revert } = trial;
  const candidate = chosenCandidate(trial);
  const used = trial.rules.filter((rule) => !candidate || rulesBehind(trial, candidate).includes(rule.id));
  const rows = await corrections.getMany(team.records, await evidenceFor(team, trial, used));
  let diff = "";
  for (const { path, base, content } of filesOf(trial))
    diff += unifiedDiff(path, await readText(team.blobs, base), await readText(team.blobs, content));
  const draft = trial.draft === null ? null : await reportDraft(team, (await findDraft(team, trial.draft)).value);
  const isTurnedDown = draft?.status === "rejected" && waitsForPerson(trial);
  const turnedDown = isTurnedDown ? ["Its drafted checks were rejected."] : [];
  const standing = await standingOf(team, trial);
  const canary = await canaryNow(team, trial);
  const progress = canary?.outcome === "running" ? [canary.reason, "Before that:"] : [];
  const isByPerson = trial.verdict === "rejected" && canary?.outcome === "stopped";
  const reason = [
    ...progress,
    trial.reason,
    ...(isByPerson ? [canary.reason] : []),
    ...(draft?.status === "waiting" ? [invitationTo(draft)] : turnedDown),
  ].join(" ");
  return {
    id,
    kind,
    skill,
    createdAt,
    finished: trial.stage === "done",
    verdict: trial.verdict ?? "indecisive",
    reason: trial.verdict === null ? `It has not finished; its next step is ${trial.stage}.` : reason,
    model,
    waiting: waitsForPerson(trial) && standing.state !== "outdated",
    ...standing,
    // A rule's other failures may be another skill's.
    corrections: rows
      .filter(({ id, value }) => value.source === "person" || trial.evidence.includes(id))
      .map(({ value }) => ({
        id: value.id,
        source: value.source,
        error: value.error ?? value.title,
        fix: value.fix,
      })),
    requests: (await requests.getMany(team.records, trial.requests)).map(({ value }) => value.text),
    rules: used.map((rule) => ({ id: rule.id, text: rule.text })),
    edit:
      candidate && diff
        ? {
            origin: candidate.origin,
            diagnosis: candidate.diagnosis,
            diff,
            risks: candidate.risks,
            steps: candidate.steps,
            wrote: candidate.wrote,
          }
        : null,
    sandbox: candidate?.decision ?? null,
    proofs: trial.proofs,
    judged: candidate?.judged ?? [],
    draft,
    approvedBy: trial.approval?.by ?? null,
    promotedAt,
    revert,
    ...(canary && { canary }),
    ...(trial.secondLook && { secondLook: trial.secondLook }),
  };
}

/** A rule that was held or withdrawn comes to its trial after its corrections have left the skill's evidence. */
async function evidenceFor({ records }: Team, { evidence }: Trial, used: Trial["rules"]): Promise<string[]> {
  const asked = used.flatMap(({ id, source }) => (source === "person" ? id : []));
  const earlier = (await rules.getMany(records, asked))
    .map(({ value }) => value.corrections)
    .filter((ids) => !ids.some((id) => evidence.includes(id)));
  return [...new Set([...earlier.flat(), ...evidence])];
}

export function hasFailedRevert({ reverts }: { reverts: readonly TrialReport[] }): boolean {
  return reverts.some(({ revert }) => revert !== null && !revert.at && !revert.kept);
}

import { corrections } from "../memory/correction.js";
import type { Team } from "../teams/team.js";
import { readText } from "../workspace/snapshot.js";
import { unifiedDiff } from "./edit.js";
import type { Decision } from "./gate.js";
import { rulesBehind } from "./settle.js";
import { chosenCandidate, type Trial, type Verdict, waitsForPerson } from "./trial.js";

/** A trial as people and scripts are shown it. */
export interface TrialReport {
  id: string;
  skill: string;
  createdAt: string;
  verdict: Verdict;
  reason: string;
  model: string;
  /** A person may approve or reject it. */
  waiting: boolean;
  corrections: { id: string; source: string; error: string | null; fix: string | null }[];
  rules: { id: string; text: string }[];
  edit: { origin: "rules" | "editor"; diagnosis: string; diff: string; risks: string[] } | null;
  sandbox: Decision | null;
  approvedBy: string | null;
  promotedAt: string | null;
  revert: Trial["revert"];
}

export async function reportTrial(team: Team, trial: Trial): Promise<TrialReport> {
  const { id, skill, createdAt, model, promotedAt, revert } = trial;
  const candidate = chosenCandidate(trial);
  const rows = await corrections.getMany(team.records, trial.evidence);
  const diff =
    candidate &&
    unifiedDiff(trial.path, await readText(team.blobs, trial.base), await readText(team.blobs, candidate.content));
  return {
    id,
    skill,
    createdAt,
    verdict: trial.verdict ?? "indecisive",
    reason: trial.verdict === null ? `It has not finished; its next step is ${trial.stage}.` : trial.reason,
    model,
    waiting: waitsForPerson(trial),
    corrections: rows.map(({ value }) => ({
      id: value.id,
      source: value.source,
      error: value.error ?? value.title,
      fix: value.fix,
    })),
    rules: trial.rules
      .filter((rule) => !candidate || rulesBehind(trial, candidate).includes(rule.id))
      .map((rule) => ({ id: rule.id, text: rule.text })),
    edit:
      candidate && diff
        ? { origin: candidate.origin, diagnosis: candidate.diagnosis, diff, risks: candidate.risks }
        : null,
    sandbox: candidate?.decision ?? null,
    approvedBy: trial.approval?.by ?? null,
    promotedAt,
    revert,
  };
}

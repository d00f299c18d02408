import { rivalIn } from "../memory/conflicts.js";
import { rulesOf } from "../memory/rule.js";
import { standingSafetyRules } from "../memory/rule-risks.js";
import type { Team } from "../teams/team.js";
import { CHANGES_FRONT_MATTER, editRisks } from "../workspace/risk.js";
import { limitPassedBy } from "../workspace/skill-limits.js";
import type { Bench } from "./bench.js";
import { addRules, editKeys, withoutRules } from "./edit.js";
import type { SkillState } from "./skill-state.js";
import type { Candidate, Trial } from "./trial.js";

/** Stores an edited skill, with the reasons that it would need approval. */
export async function makeCandidate(
  team: Team,
  { file, workspace }: Pick<Bench, "file" | "workspace">,
  state: SkillState,
  text: string,
  details: Pick<Candidate, "origin" | "diagnosis" | "rules" | "cases" | "alpha"> & Partial<Pick<Candidate, "steps">>,
  limitPassed: string | null = limitPassedBy(file.text, text) ?? null,
): Promise<Candidate> {
  const isNew = details.origin === "discovery";
  const risks = editRisks(file.text, text, await standingSafetyRules(workspace)).filter(
    (risk) => !isNew || risk !== CHANGES_FRONT_MATTER,
  );
  if (isNew) risks.unshift("is a new skill");
  risks.push(...[limitPassed ?? []].flat());
  if (wasRefused(state, file.text, text)) risks.push("was rejected or reverted before");
  return {
    steps: [],
    ...details,
    content: await team.blobs.put(file.encode(text)),
    risks,
    spentEarly: null,
    judged: [],
    results: null,
    overRules: null,
    wrote: [],
    wonAsWhole: null,
    decision: null,
  };
}

/** Gives a skill's text with some rules added, and without those that they overrule. */
export async function withRules(
  { records }: Team,
  skill: string,
  text: string,
): Promise<(rules: Trial["rules"]) => string> {
  const own = await rulesOf(records, skill);
  return (rules) => {
    const overruled = own.filter((rule) => rules.some(({ id }) => id === rivalIn(rule, skill)));
    return addRules(
      withoutRules(text, overruled),
      rules.map((rule) => rule.text),
    );
  };
}

/** Whether an edit has a line from one that was rejected or reverted. */
export function wasRefused({ refusedLines }: SkillState, before: string, after: string): boolean {
  return editKeys(before, after).some((key) => refusedLines.includes(key));
}

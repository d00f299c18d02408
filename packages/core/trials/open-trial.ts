import { contentId, type RecordWrite } from "#core/base";
import {
  getSkillState,
  moveRules,
  type SkillState,
  skillStates,
  type Trial,
  trials,
  trialsByTime,
} from "#core/records";
import { addTask, retryOnConflict, timeKey, withRevision } from "#core/store";
import type { Team } from "#core/teams";
import type { Skill, Workspace } from "#core/workspace";
import type { Plan } from "./plan.js";

/** Stores a new trial of a skill. Null when another sweep has just opened one. */
export async function openTrial(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  plan: Plan,
  { sweep, kind }: Pick<Trial, "sweep" | "kind">,
): Promise<Trial | null> {
  const previous = plan.latest?.id ?? null;
  const trial: Trial = {
    ...newTrial(team, workspace, skill, { kind, sweep, previous, fingerprint: plan.fingerprint, model: plan.model }),
    limits: plan.limits,
    rules: plan.rules.map(({ id, text, source }) => ({ id, text, source })),
    unproven: plan.latest ? unprovenAfter(plan.latest.value) : [],
    evidence: plan.evidence,
  };
  return (await storeAsLatest(team, trial, previous, [addTask(team, "trial", trial.id)], plan.caseKeys)) ? trial : null;
}

export function newTrial(
  { clock }: Team,
  { snapshot }: Workspace,
  { name, path, hash }: Skill,
  { previous, ...given }: Pick<Trial, "kind" | "sweep" | "fingerprint" | "model"> & { previous: string | null },
): Trial {
  return {
    ...given,
    id: contentId("t", name, given.fingerprint, previous),
    skill: name,
    createdAt: clock.now(),
    snapshot,
    path,
    base: hash,
    limits: null,
    rules: [],
    unproven: [],
    evidence: [],
    requests: [],
    stage: "propose",
    attempt: 1,
    candidates: [],
    files: [],
    ending: null,
    draft: null,
    verdict: null,
    reason: "",
    resumeAt: null,
    approval: null,
    promotedAt: null,
    revert: null,
  };
}

/** False, with nothing written, if the latest trial is no longer `previous`. */
export function storeAsLatest(
  { records }: Team,
  trial: Trial,
  previous: string | null,
  writes: readonly RecordWrite[],
  caseKeys: readonly string[] = [],
): Promise<boolean> {
  return retryOnConflict(async () => {
    const { state, row } = await getSkillState(records, trial.skill);
    if (state.latestTrial !== previous) return false;
    await records.transact([
      trials.put(trial.id, trial),
      trialsByTime.put(timeKey(trial.createdAt, trial.id), trial.id),
      skillStates.put(trial.skill, { ...state, latestTrial: trial.id, split: extendSplit(state.split, caseKeys) }, row),
      ...writes,
    ]);
    return true;
  });
}

/** Marks rules that the skill already holds as live, and lets go of the corrections behind them. */
export async function creditRules(team: Team, skill: Skill, { alreadySaid }: Plan): Promise<void> {
  for (const { id, source, corrections } of alreadySaid) {
    await retryOnConflict(async () => {
      const { state, row } = await getSkillState(team.records, skill.name);
      const evidence = state.evidence.filter((each) => source !== "person" || !corrections.includes(each));
      await team.records.transact(
        withRevision([
          skillStates.put(skill.name, { ...state, evidence }, row),
          ...(await moveRules(team.records, [id], skill.name, "live")),
        ]),
      );
    });
  }
}

function unprovenAfter({ verdict, unproven, candidates }: Trial): string[] {
  if (verdict === "promoted" || verdict === "rejected") return [];
  const tested = candidates.filter(({ decision }) => decision !== null);
  const won = tested.flatMap(({ decision, rules }) => (decision?.finding === "better" ? rules : []));
  return [...new Set([...unproven, ...tested.flatMap(({ rules }) => rules)])].filter((id) => !won.includes(id));
}

/** Deals new cases to the smaller side. A case never changes sides, even if it is removed and comes back. */
export function extendSplit(split: SkillState["split"], keys: readonly string[]): SkillState["split"] {
  const [training, heldOut] = [[...split.training], [...split.heldOut]];
  const present = (side: readonly string[]): number => side.filter((key) => keys.includes(key)).length;
  for (const key of keys.filter((each) => !training.includes(each) && !heldOut.includes(each)).sort()) {
    (present(heldOut) <= present(training) ? heldOut : training).push(key);
  }
  return { training, heldOut };
}

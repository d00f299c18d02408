import type { RecordWrite } from "#core/base";
import { commitAndPublish, editKeys } from "#core/memory";
import {
  type Candidate,
  chosenCandidate,
  eventAbout,
  fixedIn,
  getSkillState,
  getTrial,
  isSplit,
  moveRules,
  type RuleState,
  type SkillState,
  type Stage,
  skillStates,
  type Trial,
  trials,
  type Verdict,
  waitsForPerson,
} from "#core/records";
import { type Row, retryOnConflict } from "#core/store";
import { storeAndAnnounce, type Team } from "#core/teams";
import { protectedRules } from "#core/trials/editing";
import { readText } from "#core/workspace";

const KEPT_REFUSALS = 500;

/** Ends a trial without a promotion. Does nothing if another execution has moved it on meanwhile. */
export async function settle(
  team: Team,
  row: Row<Trial>,
  verdict: Exclude<Verdict, "promoted">,
  reason: string,
  resumeAt: Stage | null = null,
): Promise<Stage> {
  const trial: Trial = { ...row.value, stage: "done", verdict, reason, resumeAt };
  // An edit that only ran out of budget needs nobody: the next sweep carries it on.
  const needsPerson = waitsForPerson(trial) && (resumeAt === null || verdict === "not-sandboxed");
  const type = verdict === "failed" ? "trial.failed" : needsPerson ? "approval.needed" : undefined;
  const pulled = row.value.stage === "canary" && trial.canary?.outcome === "pulled" ? trial.canary : undefined;
  const event = pulled ? eventAbout("canary.pulled", trial, pulled.reason) : type && eventAbout(type, trial, reason);
  const isCurrent = async (): Promise<boolean> => (await getTrial(team.records, row.id)).version === row.version;
  const write = trials.put(row.id, trial, row);
  if (verdict === "rejected" || verdict === "unchanged") {
    const refused = verdict === "rejected" ? chosenCandidate(trial) : undefined;
    // Only a person decides on a trial that has ended.
    const isByPerson = row.value.stage === "done";
    await commitAndPublish(team, async () =>
      (await isCurrent())
        ? { records: [write, ...(await closeEvidence(team, trial, { refused, isByPerson }))], event }
        : {},
    );
  } else {
    await retryOnConflict(async () => {
      if (await isCurrent()) await (event ? storeAndAnnounce(team, event, write) : team.records.transact([write]));
    });
  }
  return "done";
}

/** The writes that record what became of a trial's rules and evidence, so that no sweep tries them again. */
export async function closeEvidence(
  team: Team,
  trial: Trial,
  { promoted, refused, isByPerson }: { promoted?: Candidate; refused?: Candidate | undefined; isByPerson?: boolean },
  alsoChange: (state: SkillState) => SkillState = (state) => state,
): Promise<RecordWrite[]> {
  const judged = trial.candidates.slice(isSplit(trial) ? 1 : 0).filter((each) => each !== promoted);
  const losers = [...new Set([refused ?? [], judged.filter(({ decision }) => decision?.finding === "worse")].flat())];
  // A lone rule that also passed stays pending, to be tried on the new text.
  const runnersUp = judged.flatMap((each) =>
    each !== refused && each.decision?.finding === "better" ? each.rules : [],
  );
  const live = promoted?.rules ?? [];
  const withdrawn = losers
    .flatMap((each) => (each === refused || each.origin === "rules" ? rulesFallingWith(trial, each) : []))
    .filter((id) => isByPerson || !protectedRules(trial).includes(id));
  const tried = trial.rules.map(({ id }) => id).filter((id) => ![...live, ...withdrawn, ...runnersUp].includes(id));
  const before = await readText(team.blobs, trial.base);
  const keysOf = async ({ content }: Candidate): Promise<string[]> =>
    editKeys(before, await readText(team.blobs, content));
  const [refusedKeys, acceptedKeys] = [
    (await Promise.all(losers.map(keysOf))).flat(),
    promoted ? await keysOf(promoted) : [],
  ];
  const refusedFixes = isByPerson || trial.canary?.outcome === "pulled" ? fixedIn(refused) : [];
  const acceptedFixes = fixedIn(promoted);
  const { state, row } = await getSkillState(team.records, trial.skill);
  const next = {
    ...state,
    evidence: state.evidence.filter((id) => !trial.evidence.includes(id)),
    refusedLines: withRefusals(state.refusedLines, refusedKeys).filter((key) => !acceptedKeys.includes(key)),
    refusedFixes: withRefusals(state.refusedFixes, refusedFixes).filter((id) => !acceptedFixes.includes(id)),
  };
  return [
    skillStates.put(trial.skill, alsoChange(next), row),
    ...(await moveTrialsRules(team, trial, live, "live")),
    ...(await moveTrialsRules(
      team,
      trial,
      [...new Set(withdrawn)],
      "withdrawn",
      isByPerson ? trial.reason : undefined,
    )),
    ...(await moveTrialsRules(team, trial, tried, "tried")),
  ];
}

/** A rule for every agent stays one, whatever becomes of a new skill or of the standing instructions. */
export async function moveTrialsRules(
  { records }: Team,
  { kind, skill }: Pick<Trial, "kind" | "skill">,
  ids: readonly string[],
  state: RuleState,
  closed?: string,
): Promise<RecordWrite[]> {
  return kind === "edit" ? moveRules(records, ids, skill, state, closed) : [];
}

/** A skill's refused lines or fixes, with some more. */
export function withRefusals(known: readonly string[], added: readonly string[]): string[] {
  return [...new Set([...known, ...added])].slice(-KEPT_REFUSALS);
}

/** The rules that go when an edit does: those that it places, or the only one that the editor was answering. */
export function rulesFallingWith({ rules }: Trial, candidate: Candidate): string[] {
  return candidate.rules.length === 0 && rules.length === 1 ? rules.map(({ id }) => id) : candidate.rules;
}

/** The rules that an edit places; or, for the editor's, those that it was written to answer. */
export function rulesBehind(trial: Trial, candidate: Candidate): string[] {
  return candidate.origin === "rules" ? candidate.rules : trial.rules.map(({ id }) => id);
}

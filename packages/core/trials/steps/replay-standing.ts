import { Slice } from "#core/llm";
import { getSkillState, proofs, rules, type Stage, type Trial } from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import {
  advance,
  areRunsDue,
  finish,
  generalFiles,
  proveByRuns,
  type Standing,
  type Step,
  standingRuns,
  standingSubjects,
  versionsOf,
} from "#core/trials";
import { standingEdit, standingEnding } from "#core/trials/editing";
import { mayReplayAgain, proofKey, proveByReplay, unproved } from "#core/trials/replay";
import { Workspace } from "#core/workspace";

/** Tests one rule for every agent at each call: by replay, or where that can't decide, on the instructions' own cases. */
export const replayStanding: Step = async (team, row) => {
  const trial = row.value;
  const workspace = await Workspace.at(team, trial.snapshot);
  const offered = trial.rules.map(({ id }) => id);
  const { subjects, checklist } = await standingSubjects(team, workspace, offered);
  const [id, ...toProve] = trial.toProve;
  if (id === undefined) return offerProved(team, row, workspace, subjects);
  const subject = subjects.find((each) => each.id === id);
  if (subject === undefined) return advance(team, row, "replay", { toProve });

  const { settings, standing: skill } = workspace;
  const [model, slice] = [team.models.choose("agent", settings), new Slice(team)];
  const stored = await proofs.find(team.records, id);
  const earlier = stored?.key === proofKey(subject, model) ? stored : undefined;
  let proof = earlier ?? unproved(team, subject, model, { failed: [], withheld: 0 });
  const search = { workspace, skill, subject, others: checklist };
  if (model.replays && mayReplayAgain(earlier))
    proof = await proveByReplay(
      { team, settings, budget: trial.sweep, slice, task: `${skill.name}: replay` },
      search,
      versionsOf(await generalFiles(workspace), subject),
      earlier,
    );
  const path = trial.files.find((file) => file.rules.includes(id))?.path;
  const runs = path
    ? await standingRuns(team, workspace, path, { trial: trial.id, budget: trial.sweep, slice })
    : undefined;
  if (areRunsDue(runs, subject, proof)) proof = await proveByRuns(runs, subject, proof);
  if (proof.method !== null) await team.records.transact([proofs.overwrite(id, proof)]);
  return advance(team, row, "replay", { toProve, proofs: [...trial.proofs.filter(({ rule }) => rule !== id), proof] });
};

/** A rule that did harm leaves the offer. */
async function offerProved(team: Team, row: Row<Trial>, workspace: Workspace, subjects: Standing[]): Promise<Stage> {
  let trial = row.value;
  const harmful = trial.proofs.flatMap(({ rule, finding }) => (finding === "worse" ? rule : []));
  if (trial.rules.some(({ id }) => harmful.includes(id))) {
    const left = trial.rules.flatMap(({ id }) => (harmful.includes(id) ? [] : id));
    const additions = (await rules.findMany(team.records, left)).map((rule) => ({
      rule,
      paths: trial.files.flatMap((file) => (file.rules.includes(rule.id) ? file.path : [])),
    }));
    const { state } = await getSkillState(team.records, trial.skill);
    const edit = await standingEdit(team, workspace, state, additions);
    trial = { ...trial, ...(edit ?? { rules: [], evidence: [], candidates: [], files: [] }) };
  }
  const proposed = new Map(subjects.flatMap(({ id, proposal }) => (proposal ? [[id, proposal]] : [])));
  return finish(team, { ...row, value: trial }, standingEnding(trial, proposed));
}

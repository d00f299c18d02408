import { inTime, Slice } from "#core/llm";
import { addRules } from "#core/memory";
import { filesOf, getSkillState, type Proof, proofs, rules, type Stage, type Trial } from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import {
  advance,
  finish,
  generalFiles,
  hasCases,
  mayReplayAgain,
  type Standing,
  type Step,
  standingSubjects,
  versionsOf,
} from "#core/trials";
import { standingEdit, standingEnding } from "#core/trials/editing";
import { FEWEST_CHATS, proofKey, proveByReplay, unproved } from "#core/trials/replay";
import {
  casesOf,
  FALSE_PROMOTION_RATE,
  judgeCandidate,
  judgeEarly,
  pair,
  setupFor,
  unbiasedCases,
} from "#core/trials/sandbox";
import { standingAt, Workspace } from "#core/workspace";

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
  let proof = earlier ?? unproved(team, subject, model, { failed: [], passed: [], withheld: 0 });
  if (model.replays && mayReplayAgain(earlier))
    proof = await proveByReplay(
      { team, settings, budget: trial.sweep, slice, task: `${skill.name}: replay` },
      { workspace, skill, subject, others: checklist },
      versionsOf(await generalFiles(workspace), subject),
      earlier,
    );
  if (proof.finding === "open" && subject.is === "offered" && !model.standIn)
    proof = (await proveByRuns(team, trial, workspace, subject, slice, proof)) ?? proof;
  if (proof.method !== null) await team.records.transact([proofs.overwrite(id, proof)]);
  return advance(team, row, "replay", { toProve, proofs: [...trial.proofs.filter(({ rule }) => rule !== id), proof] });
};

/** Undefined if too few cases can be run. */
async function proveByRuns(
  team: Team,
  trial: Trial,
  workspace: Workspace,
  subject: Standing,
  slice: Slice,
  open: Proof,
): Promise<Proof | undefined> {
  const path = filesOf(trial).find((file) => file.rules.includes(subject.id))?.path ?? trial.path;
  if (!(await hasCases(team, workspace))) return undefined;
  const scope = { trial: trial.id, budget: trial.sweep };
  const setup = await setupFor(team, workspace, standingAt(path, workspace.files), scope, slice);
  const { evaluator, sandbox, file } = setup;
  const endpoint = subject.checks.flatMap(({ id }) => (setup.checklist.some((each) => each.id === id) ? id : []));
  const cases = casesOf(setup, await unbiasedCases(team, trial, setup, [...setup.cases.keys()]));
  if (endpoint.length === 0 || cases.length < FEWEST_CHATS) return undefined;

  const [current, candidate] = [file.text, addRules(file.text, [subject.text])];
  let spent = 0;
  for (const samples of new Set([1, sandbox.samples])) {
    inTime(await evaluator.run("sandbox", { versions: [current, candidate], cases, samples }));
    const paired = await pair(evaluator, { current, candidate, cases, samples }, await evaluator.agreements());
    const result =
      samples < sandbox.samples
        ? judgeEarly(paired.cases, FALSE_PROMOTION_RATE, endpoint)
        : judgeCandidate(paired.cases, FALSE_PROMOTION_RATE, spent, endpoint);
    if ("spent" in result) spent = result.spent;
    else {
      const reason = `${result.finding === "better" ? "Proved by full runs" : "In full runs"}: ${result.reason}`;
      const calls = 2 * samples * cases.length;
      return { ...open, finding: result.finding, reason, method: "runs", calls, decision: result, examples: [] };
    }
  }
  return undefined;
}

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

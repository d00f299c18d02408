import { DarwinError } from "#core/base";
import { type Assertion, showsInSandbox } from "#core/checks";
import { type Case, caseKey, casesByKey } from "#core/formats";
import { Panel } from "#core/judging";
import { Slice, StepAsker } from "#core/llm";
import { requestsBehind, type Trial } from "#core/records";
import type { Team } from "#core/teams";
import { type DecodedFile, decode, scrub } from "#core/text";
import { type Skill, Workspace } from "#core/workspace";
import { Examiner } from "./examiner.js";
import { Materials, withoutAnswers } from "./materials.js";
import { Sandbox } from "./sandbox.js";

/** All that a skill is tested with. */
export interface Bench {
  workspace: Workspace;
  skill: Skill;
  file: DecodedFile;
  /** Less the assertions that the sandbox can't decide. */
  checklist: Assertion[];
  cases: Map<string, Case>;
  sandbox: Sandbox;
  panel: Panel;
  examiner: Examiner;
  editor: StepAsker;
}

/** From the trial's own snapshot, so that later edits can't shift the ground under it. */
export async function openBench(team: Team, trial: Trial): Promise<Bench> {
  const workspace = await Workspace.at(team, trial.snapshot);
  const skill = workspace.skills.find(({ path }) => path === trial.path);
  if (skill === undefined) throw new DarwinError(`${trial.path} is missing from the trial's snapshot.`);
  return benchFor(
    team,
    workspace,
    { ...skill, hash: trial.base },
    { trial: trial.id, budget: trial.sweep },
    new Slice(team),
  );
}

export async function benchFor(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  scope: { trial: string; budget: string },
  slice: Slice,
): Promise<Bench> {
  const { settings } = workspace;
  const { hasTools = false } = team.models.choose("agent", settings);
  // What a run can't show would be undecided on every reply, and leave no case scored.
  const shown = (assertions: readonly Assertion[]): Assertion[] =>
    assertions.filter((each) => showsInSandbox(each, hasTools));
  const checklist = shown(await workspace.assertions(skill));
  const cases = casesByKey(
    (await workspace.cases(skill)).map((each) => ({ ...each, assertions: shown(each.assertions) })),
  );
  const materials = await Materials.of(workspace, skill, [...cases.values()], hasTools);
  const [sandbox, panel] = [
    new Sandbox(team, scope, settings, materials, slice),
    new Panel(team, scope.budget, settings),
  ];
  const examiner = new Examiner(skill.name, checklist, [...cases.values()], sandbox, panel, slice);
  const request = team.models.choose("editor", settings).hasTools ? { project: withoutAnswers(workspace) } : {};
  return {
    workspace,
    skill,
    file: decode(await team.blobs.get(skill.hash)),
    checklist,
    cases,
    sandbox,
    panel,
    examiner,
    editor: new StepAsker(team, settings, {
      scope: scope.trial,
      budget: scope.budget,
      skill: skill.name,
      slice,
      request,
    }),
  };
}

/** Less the cases that its corrections were made on: an edit that was written for them is bound to look good there. */
export async function fairTo(
  { records }: Team,
  { evidence }: Trial,
  { cases }: Bench,
  keys: readonly string[],
): Promise<string[]> {
  const prompted = (await requestsBehind(records, evidence)).map(({ text }) => caseKey({ prompt: text }));
  return keys.filter((key) => {
    const each = cases.get(key);
    // Requests are stored masked, and a case that a person wrote is not.
    return !prompted.includes(each ? caseKey({ ...each, prompt: scrub(each.prompt) }) : key);
  });
}

/** A case that the model can't be given, or that nothing can mark, is never paid for. */
export function casesOf({ cases, examiner, sandbox }: Bench, keys: readonly string[]): Case[] {
  return keys
    .flatMap((key) => cases.get(key) ?? [])
    .filter((each) => examiner.canMark(each) && !sandbox.materials.obstacleTo(each));
}

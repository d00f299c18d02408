import { NoModelError } from "#core/base";
import { caseKey } from "#core/formats";
import { Slice } from "#core/llm";
import { type Candidate, type Correction, getSkillState, requests, type Stage, type Trial } from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { plural, readSkillFile, topicsOf } from "#core/text";
import {
  askForOutline,
  draftChecks,
  filesWith,
  mistakeOf,
  type Need,
  newDraft,
  projectOf,
  stillWanted,
  writeSkill,
} from "#core/trials/drafting";
import { makeCandidate } from "#core/trials/editing";
import { FALSE_PROMOTION_RATE, setupFor, type TestSetup } from "#core/trials/sandbox";
import { putManifest, skillAtPath, Workspace } from "#core/workspace";
import { settle } from "./settle.js";
import { advance } from "./step.js";

const REAL_CASES = 6;

/** Writes a skill for what keeps being asked, with checks and cases, in a snapshot of the trial's own. */
export async function draftSkill(team: Team, row: Row<Trial>): Promise<Stage> {
  const trial = row.value;
  const workspace = await Workspace.at(team, trial.snapshot);
  const skill = skillAtPath(trial.skill, trial.path, trial.base);
  const setup = await setupFor(team, workspace, skill, { trial: row.id, budget: trial.sweep }, new Slice(team));
  const need = await needOf(team, workspace, trial);
  try {
    await setup.editor.model.ready();
    await setup.sandbox.model.ready();
  } catch (error) {
    if (!(error instanceof NoModelError)) throw error;
    const candidates = [await candidateOf(team, setup, need, writeSkill(need, undefined), [])];
    const reason = `${error.message} The skill is only an outline, with no checks, and nothing was tested.`;
    return settle(team, { ...row, value: { ...trial, candidates } }, "not-sandboxed", reason, "draft");
  }

  const outline = await askForOutline(setup.editor, need);
  const leave = (reason: string): Promise<Stage> =>
    settle(team, { ...row, value: { ...trial, candidates: [] } }, "unchanged", reason);
  if (outline?.isOneTask === false) return leave("The editor finds that these are not one kind of task.");
  const other = outline?.coveredBy ? workspace.findSkill(outline.coveredBy) : undefined;
  // A weak editor names a skill whatever it is asked, so the two must have a word in common too.
  if (other && topicsOf(await workspace.text(other.path)).some((topic) => topicsOf(need.name).includes(topic)))
    return leave(`${other.name} covers this already.`);

  const text = writeSkill(need, outline);
  const { mistakes } = need;
  const given = need.requests.slice(-REAL_CASES).map((prompt) => ({ prompt, origin: "real" as const }));
  const project = await projectOf(team, setup);
  const checks = await draftChecks(setup, { instructions: text, mistakes, given, unfair: given.length, project });

  const files = new Map(workspace.files);
  for (const { path, after } of [
    { path: skill.path, after: Buffer.from(text) },
    ...(await filesWith(workspace, skill, checks)),
  ])
    files.set(path, await team.blobs.put(after));
  // The requests shaped the skill, so they say nothing about whether it helps.
  const cases = checks.cases.filter(({ origin }) => origin === "editor").map(caseKey);
  const { id, write } = await newDraft(
    team,
    row.id,
    { skill: trial.skill, status: "attached", evidence: trial.evidence },
    checks,
  );
  await team.records.transact([write]);
  return advance(team, row, "sandbox", {
    snapshot: await putManifest(team.blobs, files),
    draft: id,
    candidates: [await candidateOf(team, setup, need, text, cases)],
  });
}

async function needOf(team: Team, workspace: Workspace, trial: Trial): Promise<Need> {
  const [logged, skills]: [Correction[], Need["skills"][number][]] = [await stillWanted(team, trial.evidence), []];
  for (const { name, path } of workspace.skills)
    skills.push({ name, description: readSkillFile(await workspace.text(path)).description });
  return {
    name: trial.skill,
    requests: (await requests.getMany(team.records, trial.requests)).map(({ value }) => value.text),
    mistakes: logged.map(mistakeOf),
    rules: [...new Set(logged.flatMap(({ consolidated }) => consolidated?.rules ?? []))],
    skills,
  };
}

async function candidateOf(
  team: Team,
  setup: TestSetup,
  need: Need,
  text: string,
  cases: string[],
): Promise<Candidate> {
  const counts = [
    need.requests.length > 0 && plural(need.requests.length, "request"),
    need.mistakes.length > 0 && plural(need.mistakes.length, "correction"),
  ];
  return makeCandidate(team, setup, (await getSkillState(team.records, need.name)).state, text, {
    origin: "discovery",
    diagnosis: `No skill covers what ${counts.filter(Boolean).join(" and ")} have in common.`,
    rules: need.rules,
    cases,
    alpha: FALSE_PROMOTION_RATE,
  });
}

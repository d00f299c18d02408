import { DarwinError } from "../errors.js";
import type { Assertion } from "../scoring/assertions.js";
import type { Team } from "../teams/team.js";
import { type DecodedFile, decode } from "../text/encoding.js";
import { type Skill, Workspace } from "../workspace/workspace.js";
import { promptsByKey } from "./cases.js";
import { Sandbox } from "./sandbox.js";
import type { Trial } from "./trial.js";

/** What a trial works on, read from its own snapshot, so that later edits can't shift the ground under it. */
export interface Bench {
  workspace: Workspace;
  skill: Skill;
  file: DecodedFile;
  /** Only those that code decides. */
  assertions: Assertion[];
  prompts: Map<string, string>;
  sandbox: Sandbox;
}

export async function openBench(team: Team, trial: Trial): Promise<Bench> {
  const workspace = await Workspace.at(team, trial.snapshot);
  const skill = workspace.skills.find(({ path }) => path === trial.path);
  if (skill === undefined) throw new DarwinError(`${trial.path} is missing from the trial's snapshot.`);
  return {
    workspace,
    skill,
    file: decode(await team.blobs.get(trial.base)),
    assertions: (await workspace.assertions(skill)).filter(({ type }) => type !== null),
    prompts: promptsByKey(await workspace.cases(skill)),
    sandbox: new Sandbox(team, trial.sweep, workspace.settings),
  };
}

export function promptsOf({ prompts }: Bench, keys: readonly string[]): string[] {
  return keys.flatMap((key) => prompts.get(key) ?? []);
}

import { z } from "zod";
import { EMPTY_HASH, type Records } from "#core/base";
import { currentName, getSkillState, getTrial, type Trial } from "#core/records";
import { Table } from "#core/store";
import { type Skill, skillAtPath, standingAt, type Workspace } from "#core/workspace";

/** By name, each file that has had a trial without being a skill: a proposed skill, or in older stores the standing instructions. */
export const offers = new Table("offer", z.object({ path: z.string(), topics: z.array(z.string()) }));

/** The file that a trial edits, as it is now. One that doesn't exist yet reads as empty; a deleted skill has none. */
export async function targetOf(records: Records, workspace: Workspace, trial: Trial): Promise<Skill | undefined> {
  if (trial.kind === "instructions") return standingAt(trial.path, workspace.files);
  const skill = workspace.findSkill(await currentName(records, workspace, trial.skill));
  if (trial.kind === "edit" || trial.kind === "shortening") return skill;
  return skill ?? fileAt(workspace, trial.skill, trial.path);
}

/** What a person means by a name: a skill, or what has been offered under it. */
export async function targetNamed(records: Records, workspace: Workspace, name: string): Promise<Skill> {
  const offer =
    workspace.findSkill(name) || name.trim() === "" ? undefined : await offers.get(records, name.slice(0, 200));
  return offer ? fileAt(workspace, name, offer.value.path) : workspace.skill(name);
}

/** Those that aren't skills now, and the standing instructions, as the file that their latest trial edits. */
export async function offeredTargets(records: Records, workspace: Workspace): Promise<Skill[]> {
  const rows = await offers.list(records);
  const { latestTrial } = (await getSkillState(records, workspace.standing.name)).state;
  return [
    ...rows.filter(({ id }) => !workspace.findSkill(id)).map(({ id, value }) => fileAt(workspace, id, value.path)),
    ...(latestTrial === null ? [] : [standingAt((await getTrial(records, latestTrial)).value.path, workspace.files)]),
  ];
}

/** The first of an edit's files that is no longer the text that the edit was made for. */
export function changedSince({ files }: Workspace, trial: Trial): string | undefined {
  return trial.files.find(({ path, base }) => (files.get(path) ?? EMPTY_HASH) !== base)?.path;
}

function fileAt(workspace: Workspace, name: string, path: string): Skill {
  return skillAtPath(name, path, workspace.files.get(path) ?? EMPTY_HASH);
}

import { z } from "zod";
import { describeProblems, type Progress } from "#core/base";
import { DECLARED, type Declaration } from "#core/formats";
import { type Action, ofKind } from "#core/records";
import { readSkillFile } from "#core/text";
import type { Skill, Workspace } from "#core/workspace";

/** A skill, or a name in the activity log, a journal's name or the settings. */
export interface Agent {
  name: string;
  skill: Skill | undefined;
  description: string;
  declared: Declaration;
}

export function keyOf(name: string | null | undefined): string {
  return name?.toLowerCase() ?? "";
}

export function isSame(a: string | null | undefined, b: string | null | undefined): boolean {
  return keyOf(a) !== "" && keyOf(a) === keyOf(b);
}

/** The settings win over a skill's metadata. */
export async function agentsOf(workspace: Workspace, names: readonly string[], progress: Progress): Promise<Agent[]> {
  const agents = new Map<string, Agent>();
  for (const skill of workspace.skills) {
    const { description, metadata } = readSkillFile(await workspace.text(skill.path));
    const { data: declared = {}, error } = z.object(DECLARED).safeParse(metadata);
    const problems = error?.issues.map(({ path, message }) => ({
      line: null,
      message: `metadata.${String(path[0])}: ${message}. Its affinities were left out.`,
    }));
    if (problems) progress.warn(describeProblems(skill.path, problems));
    agents.set(keyOf(skill.name), { name: skill.name, skill, description: description ?? "", declared });
  }
  const settings = Object.entries(workspace.settings.agents);
  for (const name of [...settings.map(([each]) => each), ...names])
    if (!agents.has(keyOf(name))) agents.set(keyOf(name), { name, skill: undefined, description: "", declared: {} });
  for (const [name, declared] of settings) Object.assign(agents.get(keyOf(name))?.declared ?? {}, declared);
  for (const { name, declared } of agents.values())
    if (declared.successor && !agents.has(keyOf(declared.successor)))
      progress.warn(`The successor of ${name}, "${declared.successor}", is no agent.`);
  return [...agents.values()];
}

export function withoutRetired(agents: readonly Agent[], all: readonly Action[]): Agent[] {
  const retired = ofKind(all, "sunset").filter(({ state }) => state === "live");
  return agents.filter(({ name }) => !retired.some(({ agent }) => isSame(agent, name)));
}

export function madeBy<Item extends { agent: string | null }>(items: readonly Item[], agent: string | null): Item[] {
  return items.filter((item) => isSame(item.agent, agent));
}

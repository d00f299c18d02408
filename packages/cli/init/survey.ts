import { InputError } from "#core/base";
import { isIdentity } from "#core/formats";
import { redact } from "#core/text";
import type { Skill, Workspace } from "#core/workspace";
import { type AgentInUse, agentsInUse } from "./agents.js";
import { type Log, logsNotRead, logsRead, settingsFor } from "./logs.js";
import { nearbyMarkdown } from "./nearby-files.js";

interface SkillFound {
  name: string;
  path: string;
  /** Null where the file is broken. */
  assertions: number | null;
  cases: number | null;
}

/** What a folder already holds. */
export interface Survey {
  skills: SkillFound[];
  logs: Log[];
  logsNotRead: Log[];
  /** The lines of darwin.yaml that would add those. */
  suggestedSettings: string[];
  identity: string[];
  agents: AgentInUse[];
  /** The files that are broken, each with its line and cause. */
  problems: string[];
}

export async function survey(workspace: Workspace, root: string): Promise<Survey> {
  const problems = workspace.settingsError ? [redact(workspace.settingsError.message)] : [];
  const skills: SkillFound[] = [];
  for (const skill of workspace.skills) skills.push(await describeSkill(workspace, skill, problems));
  const nearby = await nearbyMarkdown(root);
  const notRead = await logsNotRead(workspace, root, nearby);
  return {
    skills,
    logs: await logsRead(workspace),
    logsNotRead: notRead,
    suggestedSettings: settingsFor(workspace, notRead),
    identity: [...new Set([...workspace.pathsOf("identity"), ...nearby.filter(isIdentity)])],
    agents: agentsInUse(root),
    problems,
  };
}

async function describeSkill(workspace: Workspace, skill: Skill, problems: string[]): Promise<SkillFound> {
  const count = (reading: Promise<unknown[]>): Promise<number | null> =>
    reading.then(
      ({ length }) => length,
      (error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        problems.push(redact(error.message));
        return null;
      },
    );
  const { name, path } = skill;
  return {
    name,
    path,
    assertions: await count(workspace.assertions(skill)),
    cases: await count(workspace.cases(skill)),
  };
}

import { z } from "zod";
import { canarySetting } from "#core/applications/canary";
import { promptRecords } from "#core/applications/prompts";
import { latestAppTraces } from "#core/applications/traces";
import { unknownPrompts } from "#core/jobs/decide";
import type { Team } from "#core/teams";
import type { Workspace } from "#core/workspace";

/** The status is asked for often, so it reads fewer traces than the list of prompts does. */
const TRACES_READ = 40;
const LATEST = 10;

export const PromptStatus = z.object({
  toAdopt: z.int().describe("How many prompts in the latest traces belong to no skill."),
  behind: z
    .array(z.object({ skill: z.string(), path: z.string() }))
    .describe("Skills whose latest traces were all made with another text than the present one."),
});
export type PromptStatus = z.infer<typeof PromptStatus>;

export async function promptStatus(team: Team, workspace: Workspace): Promise<PromptStatus> {
  const used = new Set((await promptRecords.list(team.records)).map(({ id }) => id));
  const behind: PromptStatus["behind"] = [];
  for (const { name, path, hash } of workspace.skills.filter(({ name }) => used.has(name))) {
    // Its application fetches the text, and the other one may be newer.
    if (canarySetting(workspace, name)) continue;
    const latest = await latestAppTraces(team, name, LATEST);
    if (latest.length > 0 && latest.every(({ version }) => version !== null && version !== hash))
      behind.push({ skill: name, path });
  }
  return { toAdopt: (await unknownPrompts(team, workspace, TRACES_READ)).length, behind };
}

import { z } from "zod";
import {
  MIN_SESSIONS,
  type PromptUse,
  promptMatcher,
  promptRecords,
  promptsIn,
  promptUseIn,
  skillFrom,
  type UnknownPrompt,
} from "#core/applications/prompts";
import { attributeAgain, latestAppTraces, openAppTrace } from "#core/applications/traces";
import { InputError, NotFoundError, sha256 } from "#core/base";
import { READS_AT_ONCE } from "#core/store";
import { auditEntry, type Team } from "#core/teams";
import { checkFileCount, checkGrowth, commit, findTwins, sanctioned, Workspace } from "#core/workspace";

const TRACES_READ = 200;
/** In characters. Of longer prompts fewer are read, which bounds the time and memory that one request takes. */
const TEXT_A_TRACE = 5000;

export const Adopted = z.object({ skill: z.string(), path: z.string() });
export type Adopted = z.infer<typeof Adopted>;

/** The prompts in the latest traces that no skill accounts for. */
export async function unknownPrompts(team: Team, workspace: Workspace, limit = TRACES_READ): Promise<UnknownPrompt[]> {
  const records = await latestAppTraces(team, null, limit);
  if (records.length < MIN_SESSIONS) return [];
  const match = await promptMatcher(team, workspace);
  const unknown: PromptUse[] = [];
  let room = limit * TEXT_A_TRACE;
  while (records.length > 0) {
    const opened = await Promise.all(records.splice(0, READS_AT_ONCE).map(({ id }) => openAppTrace(team, id)));
    for (const conversation of opened.flatMap((each) => each?.conversation ?? [])) {
      // A skill may have been added since the trace came in.
      if (await match(conversation)) continue;
      room -= conversation.system.length;
      if (room < 0) return promptsIn(unknown);
      unknown.push(promptUseIn(conversation));
    }
  }
  return promptsIn(unknown);
}

/** Makes a skill of one of those, and has the earlier traces attributed to it. Only a person may ask for this. */
export async function adopt(team: Team, id: string, given: string | undefined, by: string): Promise<Adopted> {
  const skill = await addSkill(team, id, given, by);
  await attributeAgain(team);
  return { skill, path: (await Workspace.current(team)).skill(skill).path };
}

async function addSkill(team: Team, id: string, given: string | undefined, by: string): Promise<string> {
  let name = "";
  await commit(team, async (workspace) => {
    const earlier = (await promptRecords.list(team.records)).find(
      (row) => row.value.adopted === id && workspace.findSkill(row.id),
    );
    if (earlier) {
      name = earlier.id;
      if ((given ?? name) !== name) throw new InputError(`${id} has been adopted already, as "${name}".`);
      return {};
    }
    const prompt = (await unknownPrompts(team, workspace)).find((each) => each.id === id);
    if (!prompt)
      throw new NotFoundError(
        `There is no prompt ${id}. New traces may have changed its text: "darwin adopt" lists them.`,
      );
    name = given ?? prompt.name;
    const path = `skills/${name}/SKILL.md`;
    if (workspace.findSkill(name) || findTwins(workspace.files.keys(), [path]).size > 0)
      throw new InputError(`The name "${name}" is taken. Give another with --name, or put this text in that skill.`);
    const after = Buffer.from(skillFrom(name, prompt.text));
    checkFileCount(workspace.files.size + 1);
    await checkGrowth(team, workspace, after.length);
    return {
      files: [sanctioned(workspace, { path, after })],
      records: [
        promptRecords.overwrite(name, { versions: [sha256(after)], adopted: id }),
        auditEntry(team, by, "adopted", `${id} as ${name}`),
      ],
    };
  });
  return name;
}

import { z } from "zod";
import { didYouMean } from "#core/base";
import { currentName, latestCorrections } from "#core/records";
import type { Team } from "#core/teams";
import { oneLine, shorten } from "#core/text";
import type { Workspace } from "#core/workspace";
import { skillMatcherFor } from "./match-skill.js";

const LOOKED_AT = 100;

export const Unmatched = z.object({
  id: z.string(),
  text: z.string(),
  tag: z.string().nullable().describe("A tag that names no skill."),
  nearest: z.array(z.string()),
});
export type Unmatched = z.infer<typeof Unmatched>;

/** The latest corrections that may be about a skill, and that only a person can place. */
export async function unmatchedCorrections({ records }: Team, workspace: Workspace): Promise<Unmatched[]> {
  if (workspace.skills.length === 0) return [];
  const match = await skillMatcherFor(workspace);
  const names = workspace.skills.map(({ name }) => name);
  const found: Unmatched[] = [];
  for (const correction of await latestCorrections(records, LOOKED_AT)) {
    const { id, source, skill: tag, placed, title, error, fix } = correction;
    if (
      source !== "person" ||
      placed ||
      (tag !== null && workspace.findSkill(await currentName(records, workspace, tag)))
    )
      continue;
    const misspelt = names.filter((name) => tag !== null && didYouMean(tag, [name]));
    const nearest = [...new Set([...misspelt, ...match(correction).nearest])];
    if (tag !== null || nearest.length > 0)
      found.push({ id, text: shorten(oneLine(error ?? fix ?? title ?? ""), 120), tag, nearest });
  }
  return found;
}

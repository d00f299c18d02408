import type { Team } from "../teams/team.js";
import { withoutConflicts } from "../workspace/formats/log/conflicts.js";
import type { Workspace } from "../workspace/workspace.js";

/** Why one of these files can't take an edit until a person mends it. */
export async function whyNotEditable(
  team: Team,
  workspace: Workspace,
  paths: readonly string[],
): Promise<string | undefined> {
  for (const path of paths) {
    const [conflict] = withoutConflicts(await workspace.text(path)).warnings;
    if (conflict) return `${path} has git's conflict markers, from line ${conflict.line}.`;
    const cause = await team.whyUnwritable?.(path);
    if (cause) return `${path} ${cause}.`;
  }
  return undefined;
}

import { markersIn } from "#core/formats/log";
import type { Team } from "#core/teams";
import type { Workspace } from "#core/workspace";

/** Why one of these files can't take an edit until a person mends it. */
export async function whyNotEditable(
  team: Team,
  workspace: Workspace,
  paths: readonly string[],
): Promise<string | undefined> {
  for (const path of paths) {
    const cause = markersIn(await workspace.text(path)) ?? (await team.whyUnwritable?.(path, "edit"));
    if (cause) return `${path} ${cause}.`;
  }
  return undefined;
}

import type { CanarySetting } from "#core/formats";
import type { Workspace } from "#core/workspace";

/** Undefined if its edits go to every session at once. */
export function canarySetting(workspace: Workspace, skill: string): CanarySetting | undefined {
  return Object.entries(workspace.settings.canary).find(([name]) => workspace.findSkill(name)?.name === skill)?.[1];
}

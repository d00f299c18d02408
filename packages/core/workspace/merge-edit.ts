import { z } from "zod";
import { isLog, skillAt } from "#core/formats";
import type { Team } from "#core/teams";
import { similarity } from "#core/text";
import { sharedVersions } from "./earlier-versions.js";
import { mergeFile } from "./merge.js";
import { readText } from "./snapshot.js";
import type { Workspace } from "./workspace.js";

/** A person's change to one file. A null hash is no file. */
export const Edit = z.object({
  path: z.string(),
  to: z.string().nullable(),
  /** The version that they changed, if they know it. */
  from: z.string().nullable().optional(),
  /** If they don't: its earlier versions, newest first. */
  ancestors: z.array(z.string()).optional(),
  /** For an agent's push of an error log: it may not reword, retag or remove an entry that is there. */
  mayOnlyAdd: z.boolean().optional(),
});
export type Edit = z.infer<typeof Edit>;

export const CONFLICT = Symbol("conflict");

/** What the team's file becomes. With `overrule`, the edit stands on the lines that both changed. */
export async function mergeEdit(
  team: Team,
  workspace: Workspace,
  edit: Edit,
  overrule = false,
): Promise<string | null | typeof CONFLICT> {
  const { path, to } = edit;
  const [teams, kind] = [workspace.files.get(path) ?? null, workspace.kindOf(path)];
  // The copy of a file that is only read has nothing of Darwin's to keep.
  if (to === teams || kind === "read-only") return to;
  const base = await baseOf(team, edit, teams);
  if (base === teams) return to;
  if (base === to) return teams;
  // What one side deleted and the other changed is kept.
  if (teams === null) return to;
  if (to === null) return isLog(kind) ? teams : CONFLICT;
  if (base === null && !isLog(kind)) return CONFLICT;
  return (
    (await mergeFile(team.blobs, { base: base ?? undefined, persons: to, darwins: teams }, kind, overrule)) ?? CONFLICT
  );
}

/** The version that both sides came from. Null if they have none in common. */
async function baseOf(
  team: Team,
  { path, to, from, ancestors = [] }: Edit,
  teams: string | null,
): Promise<string | null> {
  if (from === null || from === teams) return from;
  if (from !== undefined && (await team.blobs.has(from))) return from;
  if (to === null) return null;
  // The text of an old version may have been pruned.
  for (const hash of await sharedVersions(team.records, path, [to, ...ancestors], teams))
    if (await team.blobs.has(hash)) return hash;
  return null;
}

/** Where a person has moved a skill that the team has changed since, carries that change over to its new place. */
export async function followMoves({ blobs }: Team, { files }: Workspace, edits: readonly Edit[]): Promise<Edit[]> {
  const followed = new Map(edits.map((edit) => [edit.path, edit]));
  const arrivals = edits.filter(({ path, to }) => skillAt(path) !== undefined && to !== null && !files.has(path));
  for (const { path, from, to } of edits) {
    const [name, teams] = [skillAt(path), files.get(path)];
    if (name === undefined || to !== null || !from || !teams || teams === from || !(await blobs.has(from))) continue;
    for (const arrival of arrivals) {
      const moved = arrival.to ?? "";
      if (!isSameSkill(name, await readText(blobs, from), skillAt(arrival.path) ?? "", await readText(blobs, moved)))
        continue;
      const merged = await mergeFile(blobs, { base: from, persons: moved, darwins: teams }, "skill");
      if (merged !== null)
        followed.set(path, { path, from: teams, to }).set(arrival.path, { ...arrival, from: null, to: merged });
      break;
    }
  }
  return [...followed.values()];
}

/** A new skill this much like one that vanished at the same time is that skill. */
const SAME_SKILL = 0.8;

export function isSameSkill(oldName: string, oldText: string, newName: string, newText: string): boolean {
  return similarity(oldText.replaceAll(oldName, newName), newText) >= SAME_SKILL;
}

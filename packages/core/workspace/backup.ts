import pLimit from "p-limit";
import { z } from "zod";
import { DarwinError, messageOf, NotFoundError, type RecordWrite } from "#core/base";
import { isLog, PLUGINS_FOLDER } from "#core/formats";
import { READS_AT_ONCE, retryOnConflict, Table } from "#core/store";
import type { Team } from "#core/teams";
import { commit } from "./commit.js";
import { changedPaths, getHead, getManifest } from "./snapshot.js";
import { Workspace } from "./workspace.js";

export const Backup = z.object({
  id: z.string(),
  at: z.string(),
  reason: z.string(),
  snapshot: z.string(),
  files: z.int(),
});
export type Backup = z.infer<typeof Backup>;

/** The reason of the only backups that no person caused, and so the only ones that are pruned. */
export const BEFORE_A_SWEEP = "before a sweep";

export const backups = new Table("backup", Backup);

/** Names the present snapshot, once every file of it is known to be in the store. Throws if it can't. */
export async function backUp(team: Team, reason: string): Promise<Backup> {
  try {
    const { snapshot } = await getHead(team);
    const manifest = await getManifest(team.blobs, snapshot);
    const kept = await pLimit(READS_AT_ONCE).map(manifest.values(), (hash) => isStored(team, hash));
    const lost = [...manifest.keys()].find((_, index) => !kept[index]);
    if (lost !== undefined) throw new DarwinError(`the store has lost its copy of ${lost}`);
    return await nameSnapshot(team, snapshot, manifest.size, reason);
  } catch (error) {
    throw new DarwinError(`The backup failed, so no skill was changed: ${messageOf(error)}`, { cause: error });
  }
}

/** Pruning may have set a blob aside just as a writer came to name it. It is put back. */
async function isStored({ blobs }: Team, hash: string): Promise<boolean> {
  if (await blobs.has(hash)) return true;
  if (!(await blobs.listSetAside()).includes(hash)) return false;
  await blobs.put(await blobs.get(hash));
  return true;
}

export function nameSnapshot(team: Team, snapshot: string, files: number, reason: string): Promise<Backup> {
  return retryOnConflict(async () => {
    const [latest] = await listBackups(team, 1);
    const number = Number(latest?.id.slice(2) ?? 0) + 1;
    if (latest?.snapshot === snapshot) {
      if (latest.reason !== BEFORE_A_SWEEP || reason === BEFORE_A_SWEEP) return latest;
      // A person has been given its id now, so it must last.
      await team.records.transact([backups.overwrite(backupKey(number - 1), { ...latest, reason })]);
      return { ...latest, reason };
    }
    const backup = { id: `b-${number}`, at: team.clock.now(), reason, snapshot, files };
    await team.records.transact([backups.put(backupKey(number), backup)]);
    return backup;
  });
}

/** Newest first. */
export async function listBackups(team: Team, limit: number): Promise<Backup[]> {
  return backups.values(team.records, { descending: true, limit });
}

export async function findBackup(team: Team, id: string): Promise<Backup> {
  const backup =
    id === "latest"
      ? (await listBackups(team, 1))[0]
      : await backups.find(team.records, backupKey(Number(id.replace(/^b-/, ""))));
  if (backup === undefined) throw new NotFoundError(`There is no backup "${id}". "darwin backup --list" shows them.`);
  return backup;
}

export const RestoreResult = z.object({
  backup: z.string(),
  undo: z.string().describe("The backup that was taken first, which undoes the restore."),
  restored: z.array(z.string()),
  removed: z.array(z.string()),
  skipped: z.array(z.string()).describe("Identity files that differ from the backup's, and were left alone."),
  leftAlone: z
    .array(z.object({ path: z.string(), reason: z.string() }))
    .default([])
    .describe("Files of skills that differ too and may not be written, such as those behind a link out of the skill."),
});
export type RestoreResult = z.infer<typeof RestoreResult>;

/** Puts skills, checks, cases, instructions and settings back exactly. Logs and records are never rewound. */
export async function restore(
  team: Team,
  id: string,
  alsoWrite?: (team: Team, workspace: Workspace, paths: string[]) => Promise<RecordWrite[]>,
): Promise<RestoreResult> {
  const backup = await findBackup(team, id);
  const saved = await Workspace.at(team, backup.snapshot);
  const undo = await backUp(team, `before restoring ${backup.id}`);
  let paths: string[] = [];
  let skipped: string[] = [];
  let leftAlone: RestoreResult["leftAlone"] = [];
  // Backups from before Darwin read plugins hold none of their files, which doesn't make those files new.
  const isPlugins = (path: string): boolean => path.startsWith(`${PLUGINS_FOLDER}/`);
  const hasPlugins = [...saved.files.keys()].some(isPlugins);
  await commit(team, async (workspace) => {
    const differing = changedPaths(workspace.files, saved.files).filter(
      (path) => !isLog(workspace.kindOf(path) ?? saved.kindOf(path)) && workspace.kindOf(path) !== "read-only",
    );
    skipped = differing.filter((path) => workspace.kindOf(path) === "identity");
    leftAlone = [];
    paths = [];
    for (const path of differing.filter((each) => !skipped.includes(each) && (hasPlugins || !isPlugins(each)))) {
      const isDeleted = !saved.files.has(path);
      const mayBeLeft = isDeleted || workspace.kindOf(path) === "skill-support";
      const reason = mayBeLeft ? await team.whyUnwritable?.(path, isDeleted ? "delete" : "replace") : undefined;
      if (reason === undefined) paths.push(path);
      else leftAlone.push({ path, reason });
    }
    return {
      files: await Promise.all(paths.map(async (path) => ({ path, after: await saved.bytes(path), restoring: true }))),
      records: (await alsoWrite?.(team, workspace, paths)) ?? [],
    };
  });
  for (const { path, reason } of leftAlone) team.progress.warn(`${path} ${reason}, so it was left as it is.`);
  const restored = paths.filter((path) => saved.files.has(path));
  return {
    backup: backup.id,
    undo: undo.id,
    restored,
    removed: paths.filter((path) => !saved.files.has(path)),
    skipped,
    leftAlone,
  };
}

function backupKey(number: number): string {
  return String(number).padStart(10, "0");
}

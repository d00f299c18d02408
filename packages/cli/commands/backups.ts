import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { InputError } from "#core/errors";
import { backUp, findBackup, listBackups, restore } from "#core/jobs/backup";
import type { Team } from "#core/teams/team";
import { plural } from "#core/text/wording";
import { getManifest } from "#core/workspace/snapshot";
import { hasCode, writeAtomically } from "#local/files";
import { type Session, wholeNumber } from "../session.js";
import { backupsView, restoreView } from "../views/look.js";

export function addBackupCommands(program: Command, session: Session): void {
  program.commandsGroup("Backups:");

  program
    .command("backup")
    .description("back up the workspace's files")
    .option("--list", "show the backups instead")
    .option("--limit <n>", "how many to show", wholeNumber, 20)
    .action(async ({ list, limit }: { list?: boolean; limit: number }) => {
      if (list)
        return session.print({ backups: await session.inWorkspace((team) => listBackups(team, limit)) }, backupsView);
      const backup = await session.inWorkspace((team) => backUp(team, "asked for"));
      session.print(backup, ({ id, files }) => [
        `Backup ${id} holds the workspace as it is now: ${plural(files, "file")}.`,
      ]);
    });

  program
    .command("restore")
    .description("put skills, checks, cases and settings back as a backup has them")
    .argument("<backup>", 'its id, or "latest"')
    .option("--to <dir>", "copy all of the backup to a new folder instead, logs and identity files included")
    .action(async (id: string, { to }: { to?: string }) => {
      if (to === undefined) return session.print(await session.inWorkspace((team) => restore(team, id)), restoreView);
      const copy = await session.inWorkspace((team) => copyBackup(team, id, resolve(session.io.cwd, to)));
      session.print(copy, ({ backup, files, folder }) => [
        `Copied ${plural(files, "file")} of backup ${backup} to ${folder}.`,
      ]);
    });
}

async function copyBackup(
  team: Team,
  id: string,
  folder: string,
): Promise<{ backup: string; folder: string; files: number }> {
  const backup = await findBackup(team, id);
  const isFree = await readdir(folder).then(
    (names) => names.length === 0,
    (error: unknown) => hasCode(error, "ENOENT"),
  );
  if (!isFree) throw new InputError(`${folder} is not an empty folder. Name a new one.`);
  for (const [path, hash] of await getManifest(team.blobs, backup.snapshot))
    await writeAtomically(join(folder, path), await team.blobs.get(hash));
  return { backup: backup.id, folder, files: backup.files };
}

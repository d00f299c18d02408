import { join, resolve } from "node:path";
import type { Command } from "commander";
import { plural } from "#core/text";
import { refuseIfOccupied, writeAtomically } from "#local/files/files";
import { type Session, wholeNumber } from "../session/session.js";
import { backupsView, restoreView } from "../views/look.js";

export function addBackupCommands(program: Command, session: Session): void {
  program
    .command("backup")
    .description("back up the workspace's files")
    .option("--list", "show the backups instead")
    .option("--limit <n>", "how many to show", wholeNumber, 20)
    .action(async ({ list, limit }: { list?: boolean; limit: number }) => {
      if (list) return session.print({ backups: await session.inLoop((loop) => loop.listBackups(limit)) }, backupsView);
      const backup = await session.inLoop((loop) => loop.backUp());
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
      if (to === undefined) return session.print(await session.inLoop((loop) => loop.restore(id)), restoreView);
      const folder = resolve(session.io.cwd, to);
      await refuseIfOccupied(folder);
      const saved = await session.inLoop((loop) =>
        loop.readBackup(id, (path, content) => writeAtomically(join(folder, path), content)),
      );
      session.print({ backup: saved.id, folder, files: saved.files }, ({ backup, files }) => [
        `Copied ${plural(files, "file")} of backup ${backup} to ${folder}.`,
      ]);
    });
}

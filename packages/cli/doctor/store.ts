import { constants, existsSync } from "node:fs";
import { access, copyFile, stat } from "node:fs/promises";
import { join } from "node:path";
import Database from "libsql";
import { z } from "zod";
import { messageOf } from "#core/base";
import { showSchedule } from "#core/jobs/upkeep";
import { DAMAGE_ADVICE, FORMAT_VERSION } from "#core/store";
import type { Team } from "#core/teams";
import { Workspace } from "#core/workspace";
import { DATABASE, refuseLostRecords } from "#local/adapters/embedded-store";
import { FileBlobs } from "#local/adapters/file-blobs";
import { RecordsDatabase } from "#local/adapters/sqlite-records";
import { ifMissing } from "#local/files/files";
import { LOCAL_TEAM, STORE_FOLDER } from "#local/working-copy/working-copy";
import { type Finding, fault, ok, type Setup, warning } from "./finding.js";

const QuickCheck = z.object({ quick_check: z.string() });

export async function checkStore({ root, folder, team, isLoggedIn }: Setup): Promise<Finding[]> {
  const store = join(root, STORE_FOLDER);
  const stats = await stat(store).catch(ifMissing);
  if (stats?.isDirectory() === false) return [fault("store", `${STORE_FOLDER} is a file.`, "Move it out of the way.")];
  const home = stats ? store : root;
  if (await access(home, constants.W_OK).catch(() => true))
    return [fault("store", `You may not write to ${home}.`, "Change its owner or its permissions.")];
  const [real, copy] = [join(store, DATABASE), join(folder, DATABASE)];
  let database: RecordsDatabase | undefined;
  try {
    refuseLostRecords(store);
    if (!existsSync(real)) return [ok("store", "There is none yet. The first command that needs it makes it.")];
    // SQLite writes beside a database even to read it, so a copy is opened.
    for (const part of ["", "-wal"])
      await copyFile(real + part, copy + part, constants.COPYFILE_FICLONE).catch(ifMissing);
    database = new RecordsDatabase(copy);
    refuseDamage(copy);
    const blobs = new FileBlobs(join(store, "blobs"), LOCAL_TEAM);
    const stored = { ...team, records: database.forTeam(LOCAL_TEAM), blobs };
    const { settingsError } = await Workspace.current(stored);
    const failures = isLoggedIn || settingsError ? [] : await pastFailures(stored);
    return [ok("store", `${STORE_FOLDER}, format ${FORMAT_VERSION}`), ...failures];
  } catch (error) {
    const message = messageOf(error).replaceAll(copy, real).replace(` ${DAMAGE_ADVICE}`, "");
    const isNewer = message.includes("Upgrade Darwin");
    return [fault("store", message, isNewer ? "Use the newer Darwin that wrote it." : DAMAGE_ADVICE)];
  } finally {
    database?.close();
  }
}

function refuseDamage(path: string): void {
  const database = new Database(path);
  try {
    const { quick_check: verdict } = QuickCheck.parse(database.prepare("PRAGMA quick_check(1)").get());
    if (verdict !== "ok") throw new Error(`${path} is damaged: ${verdict}`);
  } finally {
    database.close();
  }
}

async function pastFailures(team: Team): Promise<Finding[]> {
  const { jobs, failedTrials } = await showSchedule(team);
  const failedJobs = jobs.flatMap(({ job, failure }) => (failure === null ? [] : `The ${job} failed: ${failure}`));
  return [...failedJobs, ...failedTrials].map((failure) =>
    warning("last run", failure, 'Once the cause is mended, "darwin run" tries again.'),
  );
}

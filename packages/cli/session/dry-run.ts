import { existsSync } from "node:fs";
import { join } from "node:path";
import { acceptSnapshot } from "#core/jobs/capture";
import { previewSweep, type SweepOptions, type SweepResult } from "#core/jobs/improve";
import { rehearsing, type Team } from "#core/teams";
import { getHead, NO_FILES, putManifest } from "#core/workspace";
import { readFolder } from "#local/working-copy/read-folder";
import { findRoot, STORE_FOLDER } from "#local/working-copy/working-copy";
import { inScratchStore } from "./scratch-store.js";
import type { Session } from "./session.js";

/** What a sweep would try. The folder is read, and nothing of it is stored, synced or sent. */
export async function dryRun(session: Session, options: SweepOptions): Promise<SweepResult> {
  if (await session.login()) {
    const { remoteLoop } = await import("../loop/remote-loop.js");
    return session.withLink((link) => remoteLoop(link, () => {}).sweep({ ...options, dryRun: true }), {
      sendsQueue: false,
    });
  }
  const root = await findRoot(session.folder);
  const preview = async (stored: Team, last: string): Promise<SweepResult> => {
    const team = rehearsing(stored);
    const snapshot = await putManifest(team.blobs, (await readFolder(team, root)).manifest);
    await acceptSnapshot(team, { snapshot: last, row: undefined }, { snapshot, swapped: false, records: [] });
    return previewSweep(team, options);
  };
  if (existsSync(join(root, STORE_FOLDER)))
    return session.withWorkingCopy(async ({ team }) => preview(team, (await getHead(team)).snapshot));
  const { env, signal } = session.io;
  return inScratchStore(root, { env, signal, progress: session.progress }, ({ team }) => preview(team, NO_FILES));
}

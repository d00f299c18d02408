import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "#api/routes/client";
import { acceptSnapshot } from "#core/jobs/capture";
import type { SweepOptions, SweepResult } from "#core/jobs/improve";
import { rehearsing, type Team } from "#core/teams";
import { getHead, NO_FILES, putManifest } from "#core/workspace";
import { readFolder } from "#local/working-copy/read-folder";
import { findRoot, STORE_FOLDER } from "#local/working-copy/working-copy";
import { runJob } from "../connection/calls.js";
import { personOf } from "../connection/connect.js";
import { localClient } from "../connection/folder.js";
import { inScratchStore } from "./scratch-store.js";
import type { Session } from "./session.js";

/** What a sweep would try. The folder is read, and nothing of it is stored, synced or sent. */
export async function dryRun(session: Session, options: SweepOptions): Promise<SweepResult> {
  const ask = (team: Client): Promise<SweepResult> => runJob(team, "sweep", { ...options, dryRun: true });
  if (await session.login()) return session.connect(ask, { sendsQueue: false });
  const root = await findRoot(session.folder);
  const preview = async (stored: Team, last: string): Promise<SweepResult> => {
    const team = rehearsing(stored);
    const snapshot = await putManifest(team.blobs, (await readFolder(team, root)).manifest);
    await acceptSnapshot(team, { snapshot: last, row: undefined }, { snapshot, swapped: false, records: [] });
    return ask(localClient(team, root, personOf(session.io.env)));
  };
  if (existsSync(join(root, STORE_FOLDER)))
    return session.withWorkingCopy(async ({ team }) => preview(team, (await getHead(team)).snapshot));
  const { env, signal } = session.io;
  return inScratchStore(root, { env, signal, progress: session.progress }, ({ team }) => preview(team, NO_FILES));
}

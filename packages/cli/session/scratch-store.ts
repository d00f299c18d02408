import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ONLY } from "#core/store";
import type { Team } from "#core/teams";
import { heads, putManifest } from "#core/workspace";
import { EmbeddedStore } from "#local/adapters/embedded-store";
import { libraryFor } from "#local/adapters/local-library";
import { modelsFor } from "#local/local-models";
import { clockFrom } from "#local/settings/environment";
import { readFolder } from "#local/working-copy/read-folder";
import { LOCAL_TEAM } from "#local/working-copy/working-copy";
import type { ModelCatalogue } from "#models/catalogue";
import type { LocalContext } from "#models/local/cache";

export interface Scratch {
  team: Team;
  models: ModelCatalogue;
  /** Removed afterwards, with all that is in it. */
  folder: string;
}

/** Reads a workspace into a store that is thrown away, for work that must leave the folder as it is. */
export async function inScratchStore<T>(
  root: string,
  context: LocalContext,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const { env, progress, signal } = context;
  const ports = { clock: clockFrom(env), models: modelsFor(root, context), library: libraryFor(context) };
  const folder = await mkdtemp(join(tmpdir(), "darwin-scratch-"));
  let store: EmbeddedStore | undefined;
  try {
    store = await EmbeddedStore.open(join(folder, "store"));
    const team = store.team(LOCAL_TEAM, { ...ports, progress, signal });
    const snapshot = await putManifest(team.blobs, (await readFolder(team, root)).manifest);
    await team.records.transact([heads.put(ONLY, { snapshot })]);
    return await work({ team, models: ports.models, folder });
  } finally {
    store?.close();
    await ports.models.close();
    await rm(folder, { recursive: true, force: true });
  }
}

import { realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "#core/errors";
import type { Models } from "#core/ports";
import type { Team } from "#core/teams/team";
import type { LocalContext } from "#models/local/cache";
import { EmbeddedStore } from "../embedded-store.js";
import { clockFrom } from "../environment.js";
import { ifMissing } from "../files.js";
import { readOutputs } from "./read-outputs.js";
import { syncFolder } from "./sync.js";

const STORE_FOLDER = ".darwin";
const TEAM = "local";

export async function findRoot(folder: string): Promise<string> {
  const stats = await stat(folder).catch(ifMissing);
  if (!stats?.isDirectory())
    throw new InputError(`The workspace ${folder} ${stats ? "is not a folder" : "does not exist"}.`);
  return realpath(folder);
}

/**
 * Reads the folder in, runs a job on the store, and writes back, also when the job fails or is interrupted.
 * The folder is locked only while it is read or written, so a correction never waits for a sweep.
 */
export async function inWorkingCopy<T>(
  root: string,
  { env, progress, signal }: LocalContext,
  models: Models,
  job: (team: Team) => Promise<T>,
): Promise<{ result: T; unwritten: string[] }> {
  const clock = clockFrom(env);
  const store = await EmbeddedStore.open(join(root, STORE_FOLDER));
  const team = store.team(TEAM, { clock, models, progress, signal });
  const unwritten = new Set<string>();
  const sync = async (): Promise<void> => {
    for (const problem of await store.exclusively(() => syncFolder(team, root))) {
      progress.warn(problem);
      unwritten.add(problem);
    }
  };
  // A sweep can take minutes, and an edit should reach the agents as soon as it is decided.
  team.events.subscribe(({ type }) => (type === "skill.promoted" ? sync() : undefined));
  try {
    await sync();
    await store.exclusively(() => readOutputs(team, root));
    const result = await job(team).finally(sync);
    return { result, unwritten: [...unwritten] };
  } finally {
    store.close();
  }
}

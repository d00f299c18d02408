import { mkdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { lock } from "proper-lockfile";
import type { Progress } from "#core/base";
import type { Environment } from "../catalogue.js";

export interface LocalContext {
  env: Environment;
  progress: Progress;
  signal: AbortSignal;
}

/** Where downloads are kept, shared by all of a user's workspaces. */
export function cacheFolder(env: Environment, ...parts: readonly string[]): string {
  return resolve(env.DARWIN_CACHE_DIR || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "darwin"), ...parts);
}

/** Fills a cache folder, one process at a time. */
export async function whileLocked(
  folder: string,
  { progress, signal }: LocalContext,
  fill: () => Promise<void>,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (;;) {
    const release = await lock(folder, { stale: 30_000, onCompromised: () => {} }).catch(
      (error: NodeJS.ErrnoException) => {
        if (error.code !== "ELOCKED") throw error;
      },
    );
    if (release) return fill().finally(release);
    progress.warn(`Waiting for another Darwin that is filling ${folder}.`);
    await setTimeout(1000, undefined, { signal });
  }
}

/** 0 for a file that is missing. */
export async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

import { realpathSync, type Stats, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { messageOf, type Progress } from "#core/base";
import { isIdentity, isPrivate } from "#core/formats";
import { ifMissing } from "./files.js";

export interface Found {
  /** From the workspace's root, with forward slashes. */
  path: string;
  /** Where it really is, which differs behind a link. */
  realPath: string;
  stats: Stats;
}

/** `onUnreadable` hears of each file or folder that is there and can't be read, in place of a warning. */
export type Listener = Pick<Progress, "warn"> & { onUnreadable?(path: string, reason: string): void };

/** The path from `root`, or null for one outside it. */
export function pathWithin(root: string, absolute: string): string | null {
  const path = relative(root, absolute);
  return path === ".." || path.startsWith(`..${sep}`) || isAbsolute(path) ? null : path.split(sep).join("/");
}

/** The regular files at or under a path, but none that is private or lies behind a link out of the workspace. */
export async function walk(
  root: string,
  path: string,
  progress: Listener,
  depth = Number.POSITIVE_INFINITY,
  above: readonly string[] = [],
): Promise<Found[]> {
  if (isPrivate(path)) return [];
  try {
    const absolute = resolved(join(root, path));
    if (absolute === undefined) return [];
    const realPath = pathWithin(root, absolute);
    if (realPath === null) {
      progress.warn(`${path} is a link that leaves the workspace, so it was left out.`);
      return [];
    }
    if (isPrivate(realPath) || (isIdentity(realPath) && !isIdentity(path)) || above.includes(realPath)) return [];
    const stats = statSync(absolute);
    if (stats.isFile()) return [{ path, realPath, stats }];
    if (!stats.isDirectory() || depth === 0) return [];
    const found: Found[][] = [];
    for (const name of (await readdir(absolute)).sort())
      found.push(await walk(root, `${path}/${name}`, progress, depth - 1, [...above, "", realPath]));
    return found.flat();
  } catch (error) {
    if (progress.onUnreadable) progress.onUnreadable(path, unreadable(error));
    else progress.warn(`${path} can't be read, so it was left out: ${messageOf(error)}`);
    return [];
  }
}

export function unreadable(error: unknown): string {
  return `can't be read (${messageOf(error)})`;
}

/** Not through the thread pool, whose round trips would be most of a walk's time. */
function resolved(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch (error) {
    return ifMissing(error);
  }
}

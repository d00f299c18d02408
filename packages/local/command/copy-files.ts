import { constants, copyFile, mkdir, stat, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { ifUnreadable } from "../files/files.js";

const FILES_AT_ONCE = 16;

/** Copies files with their modes and times. One that has gone since it was listed is left out. */
export async function copyFiles(
  from: string,
  to: string,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  for (const folder of new Set(paths.map(dirname))) await mkdir(join(to, folder), { recursive: true });
  const copy = async (path: string): Promise<void> => {
    signal.throwIfAborted();
    const { atime, mtime } = await stat(join(from, path));
    // A reflink where the file system has them. A hard link would carry a write back to the user's file.
    await copyFile(join(from, path), join(to, path), constants.COPYFILE_FICLONE);
    await utimes(join(to, path), atime, mtime);
  };
  const limit = pLimit(FILES_AT_ONCE);
  const copies = paths.map((path) => limit(copy, path).catch(ifUnreadable));
  // Nothing may still be writing when a failed copy is removed.
  await Promise.allSettled(copies);
  await Promise.all(copies);
}

import { access, appendFile, chmod, constants, lstat, mkdir, realpath, rm, rmdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { BoundaryError, ConflictError } from "#core/errors";
import { isIdentity, isLog, isPrivate, kindOf } from "#core/workspace/layout";
import { fromStoredCopy } from "#core/workspace/stored-copy";
import { hasCode, ifMissing, readIfPresent, writeAtomically } from "../files.js";
import type { Folder } from "./read-folder.js";
import { pathWithin } from "./walk.js";

/** Writes one file back, or deletes it. Throws ConflictError if it has changed since the folder was read. */
export async function writeBack(
  root: string,
  folder: Folder,
  path: string,
  stored: Uint8Array | undefined,
): Promise<void> {
  const kind = kindOf(path, folder.settings);
  if (kind === "read-only") throw new BoundaryError("it is only read");
  const target = await resolveLinks(join(root, path));
  const realPath = pathWithin(root, target);
  if (realPath === null) throw new BoundaryError("it is behind a link that leaves the workspace");
  if (isIdentity(realPath) || isPrivate(realPath) || (kindOf(realPath, folder.settings) ?? kind) !== kind) {
    throw new BoundaryError(`it is a link to ${realPath}`);
  }
  const [read, present] = [folder.contents.get(path), await readIfPresent(target)];
  if (read === undefined ? present !== undefined : !present?.equals(read))
    throw new ConflictError("it keeps changing, or was left out of the workspace");
  if (stored === undefined) return remove(root, path);
  const content = Buffer.from(fromStoredCopy(stored, read, kind, folder.settings.encoding));
  if (present) await access(target, constants.W_OK);
  // Adding to the end of a log, where replacing it could lose a line that an agent adds at the same moment.
  if (present && isLog(kind) && content.subarray(0, present.length).equals(present))
    await appendFile(target, content.subarray(present.length));
  else if (!present && isLog(kind)) await createLog(target, content);
  else await writeAtomically(target, content);
  // A snapshot holds no permissions, so a restored script is known by its first line.
  if (!present && content.subarray(0, 2).toString() === "#!") await chmod(target, 0o755);
}

/** An agent may be starting the same log at this moment, and a rename would replace it. */
async function createLog(target: string, content: Uint8Array): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  await writeFile(target, content, { flag: "ax" }).catch((error: unknown) => {
    throw hasCode(error, "EEXIST") ? new ConflictError("it keeps changing") : error;
  });
}

/** Where a path leads, also when its last parts don't exist yet. */
export async function resolveLinks(path: string): Promise<string> {
  const real = await realpath(path).catch(ifMissing);
  if (real !== undefined) return real;
  if (await lstat(path).catch(ifMissing)) throw new BoundaryError("it is behind a link that leads nowhere");
  return join(await resolveLinks(dirname(path)), basename(path));
}

async function remove(root: string, path: string): Promise<void> {
  await rm(join(root, path));
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    const removed = await rmdir(join(root, folder)).then(
      () => true,
      () => false,
    );
    if (!removed) return;
  }
}

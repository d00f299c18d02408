import { lstat, mkdir, rm, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BoundaryError, type ModelRequest } from "#core/base";
import { isInside } from "#core/formats";
import { ifMissing, resolveLinks } from "../files/files.js";
import { pathWithin } from "../files/walk.js";

/** A file's time is coarse, so one that was written just now could be written again and look untouched. */
const BACKDATED_MS = 5000;

export type Overlay = NonNullable<ModelRequest["project"]>;

/** Makes a fresh copy differ from the project as asked. Gives what it wrote, by where that really is. */
export async function applyOverlay(folder: string, overlay: Overlay): Promise<Map<string, Uint8Array>> {
  const written = new Map<string, Uint8Array>();
  const removed: string[] = [];
  for (const [path, content] of overlay) {
    const real = isInside(path) ? pathWithin(folder, await resolveLinks(join(folder, path))) : null;
    if (!real || /(?:^|\/)\.git(?:\/|$)/i.test(real))
      throw new BoundaryError(`${path} is not a place for a file in the copy of the project.`);
    // Taking out a link alone would leave its content to be read under the other name.
    if (content === null) removed.push(path, real);
    else written.set(real, content);
  }
  // Removals come first, so that a file may go into a folder that is otherwise taken out.
  for (const path of removed) await rm(join(folder, path), { recursive: true, force: true }).catch(ifMissing);
  const earlier = new Date(Date.now() - BACKDATED_MS);
  for (const [path, content] of written) {
    const target = join(folder, path);
    const mode = (await lstat(target).catch(ifMissing))?.mode;
    await mkdir(dirname(target), { recursive: true });
    // The file that is there may be read-only.
    await rm(target, { force: true });
    await writeFile(target, content, { mode, flag: "wx" });
    await utimes(target, earlier, earlier);
  }
  return written;
}

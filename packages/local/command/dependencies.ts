import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, realpath, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { LocalContext } from "#models/local/cache";
import { ifUnreadable } from "../files/files.js";
import { pathWithin } from "../files/walk.js";
import { type Copied, type Move, mirror } from "./mirror.js";
import { makeScratch, type Scratch } from "./scratch.js";

const MAX_FOLDER_BYTES = 5_000_000_000;

/** A copy that no call is using. */
interface Spare {
  path: string;
  copied: Copied;
}

/**
 * Private copies of the folders of installed packages. Copying one is slow, and a link would carry an install back to
 * the user's. So each copy is lent to one call after another, and in between only what differs is copied again.
 */
export class Dependencies {
  private store: Promise<Scratch> | undefined;
  private readonly idle = new Map<string, Spare[]>();
  private readonly fitting = new Map<string, Promise<boolean>>();
  private returned = 0;

  constructor(private readonly context: LocalContext) {}

  /**
   * Puts the folders into the copy of a project, with the repository's other packages that they link to. Gives the
   * function that takes them out again.
   */
  async lend(
    installed: readonly Move[],
    { project, repository }: { project: Move; repository: Move },
    signal: AbortSignal,
  ): Promise<() => Promise<void>> {
    const real = await Promise.all(installed.map(async ({ from, to }) => ({ from: await realpath(from), to })));
    const folders: (Move & { isSource?: true })[] = [...real];
    const moves = [...real, ...installed, project];
    const lent: (Move & { copied: Copied })[] = [];
    const placeLinked = (from: string): string | undefined => {
      const path = pathWithin(repository.from, from);
      if (path === null) return undefined;
      const move = { from, to: join(repository.to, path) };
      moves.push(move);
      folders.push({ ...move, isSource: true });
      return move.to;
    };
    for (const folder of folders) {
      if (!(await this.fits(folder.from))) continue;
      // A linked package may lie around the project, or around another.
      const isNew = !existsSync(folder.to);
      await mkdir(dirname(folder.to), { recursive: true });
      const spare = isNew ? this.idle.get(folder.from)?.pop() : undefined;
      // One that a cleaner of temporary files has removed is made anew.
      if (spare) await rename(spare.path, folder.to).catch(ifUnreadable);
      const copied = await mirror(folder, { moves, placeLinked, earlier: spare?.copied, signal });
      if (isNew) lent.push({ ...folder, copied });
    }
    return async () => {
      for (const { from, to, copied } of lent) {
        // The command may have removed it, or put a link in its way.
        if ((await realpath(to).catch(() => "")) !== to) continue;
        this.store ??= makeScratch(project.from, this.context);
        const path = join((await this.store).path, String(this.returned++));
        const keep = (): unknown => this.idle.set(from, [...(this.idle.get(from) ?? []), { path, copied }]);
        await rename(to, path).then(keep, ifUnreadable);
      }
    };
  }

  async close(): Promise<void> {
    const { store } = this;
    this.store = undefined;
    this.idle.clear();
    await (await store)?.remove();
  }

  private fits(folder: string): Promise<boolean> {
    const fits = this.fitting.get(folder) ?? this.measure(folder);
    this.fitting.set(folder, fits);
    return fits;
  }

  private async measure(folder: string): Promise<boolean> {
    // It fails over a file that it may not read, and still gives the sum.
    const { stdout } = await promisify(execFile)("du", ["-sk", folder]).catch((error: { stdout?: string }) => error);
    const isTooLarge = Number.parseInt(stdout ?? "", 10) * 1024 > MAX_FOLDER_BYTES;
    if (isTooLarge)
      this.context.progress.warn(
        `${folder} is over ${MAX_FOLDER_BYTES / 1e9} GB, so the agent's copy goes without it.`,
      );
    return !isTooLarge;
  }
}

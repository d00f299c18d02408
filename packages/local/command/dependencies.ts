import { execFile } from "node:child_process";
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { mkdir, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { sha256 } from "#core/base";
import type { LocalContext } from "#models/local/cache";
import { ifUnreadable } from "../files/files.js";
import { pathWithin } from "../files/walk.js";
import { makeScratch, type Scratch } from "./scratch.js";

const MAX_FOLDER_BYTES = 5_000_000_000;
/** Launchers and editable installs name their folder in full. Left so, `pip install` would change the user's own. */
const NAMES_ITS_FOLDER =
  /(?:^|\/)(?:\.?bin\/[^/]+|pyvenv\.cfg|\.modules\.yaml|__editable__[^/]*\.py|[^/]+\.(?:pth|egg-link))$/;
const MAX_LAUNCHER_BYTES = 100_000;

/** A folder of the user's, and where a copy of the project has it. */
export interface Move {
  from: string;
  to: string;
}

/** The path's place in the copy, if it has one. */
export function moved(path: string, moves: readonly Move[]): string | undefined {
  const move = moves.find(({ from }) => pathWithin(from, path) !== null);
  return move && join(move.to, relative(move.from, path));
}

/**
 * Private copies of the folders of installed packages. Copying one is slow, and a link would carry an install back to
 * the user's. So each copy is lent to one call after another, and in between only what differs is copied again.
 */
export class Dependencies {
  private store: Promise<Scratch> | undefined;
  private readonly idle = new Map<string, string[]>();
  private readonly fitting = new Map<string, Promise<boolean>>();
  private returned = 0;

  constructor(private readonly context: LocalContext) {}

  /** Puts the folders into the copy of a project, and gives the function that takes them out again. */
  async lend(folders: readonly Move[], project: Move, signal: AbortSignal): Promise<() => Promise<void>> {
    const real = await Promise.all(folders.map(async ({ from, to }) => ({ from: await realpath(from), to })));
    const lent: Move[] = [];
    for (const folder of real) {
      if (!(await this.fits(folder.from))) continue;
      await mkdir(dirname(folder.to), { recursive: true });
      const spare = this.idle.get(folder.from)?.pop();
      // One that a cleaner of temporary files has removed is made anew.
      if (spare) await rename(spare, folder.to).catch(ifUnreadable);
      await mirror(folder, [...real, ...folders, project], signal);
      lent.push(folder);
    }
    return async () => {
      for (const { from, to } of lent) {
        // The command may have removed it, or put a link in its way.
        if ((await realpath(to).catch(() => "")) !== to) continue;
        this.store ??= makeScratch(project.from, this.context);
        const spare = join((await this.store).path, `${sha256(from).slice(0, 8)}-${this.returned++}`);
        await rename(to, spare).then(() => this.idle.set(from, [...(this.idle.get(from) ?? []), spare]), ifUnreadable);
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

/** Makes `to` the same as `from`. Its calls are synchronous, as the thread pool would be most of a large folder's time. */
async function mirror(top: Move, moves: readonly Move[], signal: AbortSignal): Promise<void> {
  const folders = [""];
  if (!statOf(top.to)?.isDirectory()) await rm(top.to, { force: true });
  for (const folder of folders) {
    await setImmediate();
    signal.throwIfAborted();
    mkdirSync(join(top.to, folder), { recursive: true });
    const extra = new Set(namesIn(join(top.to, folder)));
    for (const name of namesIn(join(top.from, folder))) {
      const path = join(folder, name);
      const [from, to] = [join(top.from, path), join(top.to, path)];
      const [real, copy] = [statOf(from), extra.delete(name) ? statOf(to) : undefined];
      const isLauncher = real?.isFile() && real.size <= MAX_LAUNCHER_BYTES && NAMES_ITS_FOLDER.test(path);
      if (real?.isDirectory()) folders.push(path);
      if (real && copy && !isLauncher && isSame(real, copy)) continue;
      if (copy) rmSync(to, { recursive: true, force: true });
      try {
        if (real?.isSymbolicLink()) relink(from, to, moves);
        else if (real && isLauncher) await relocate(from, to, real, moves);
        else if (real?.isFile()) {
          copyFileSync(from, to, constants.COPYFILE_FICLONE);
          utimesSync(to, real.atimeMs / 1000, real.mtimeMs / 1000);
        }
      } catch (error) {
        ifUnreadable(error);
      }
    }
    for (const name of extra) rmSync(join(top.to, folder, name), { recursive: true, force: true });
  }
}

/** A link is always made anew, since where it should lead depends on the call's copy. */
function isSame(real: Stats, copy: Stats): boolean {
  if (real.isDirectory()) return copy.isDirectory();
  return (
    real.isFile() && real.mode === copy.mode && real.size === copy.size && Math.abs(real.mtimeMs - copy.mtimeMs) < 1
  );
}

/** A link to one of the project's own packages must lead to its copy. One to a system's interpreter stays. */
function relink(from: string, to: string, moves: readonly Move[]): void {
  const target = resolve(dirname(from), readlinkSync(from));
  const inCopy = moved(target, moves);
  symlinkSync(inCopy === undefined ? target : relative(dirname(to), inCopy) || ".", to);
}

async function relocate(from: string, to: string, { mode }: Stats, moves: readonly Move[]): Promise<void> {
  const content = await readFile(from);
  const text = content.toString();
  const anyFolder = moves.map((move) => move.from.replace(/[^\w/]/g, (mark) => `\\${mark}`)).join("|");
  const folders = new RegExp(`(?<![\\w./-])(?:${anyFolder})(?![\\w.-])`, "g");
  const isText = !content.includes(0) && Buffer.from(text).equals(content);
  await writeFile(to, isText ? text.replace(folders, (path) => moved(path, moves) ?? path) : content, { mode });
}

function statOf(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    return ifUnreadable(error) ?? [];
  }
}

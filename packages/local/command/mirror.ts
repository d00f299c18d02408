// Copying a folder of installed packages so that nothing in it leads back to the user's project.
// The calls are synchronous, as the thread pool would be most of a large folder's time.
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isPrivate } from "#core/formats";
import { ifUnreadable } from "../files/files.js";
import { pathWithin } from "../files/walk.js";

/** Launchers and editable installs name their folder in full. Left so, `pip install` would change the user's own. */
const NAMES_ITS_FOLDER =
  /(?:^|\/)(?:\.?bin\/[^/]+|pyvenv\.cfg|\.modules\.yaml|__editable__[^/]*\.py|[^/]+\.(?:pth|egg-link))$/;
const MAX_LAUNCHER_BYTES = 100_000;
const ANY_PATH = String.raw`(?:/[\w.@+-]+){2,}`;

/** A folder of the user's, and where a copy of the project has it. */
export interface Move {
  from: string;
  to: string;
}

/** By path, how each file and its copy stood when it was copied. */
export type Copied = ReadonlyMap<string, string>;

interface Mirroring {
  moves: readonly Move[];
  /** Where a folder that has no place in the copy yet will be. Undefined if it stays shared. */
  placeLinked(folder: string): string | undefined;
  /** From the last time that this copy was made the same. */
  earlier: Copied | undefined;
  signal: AbortSignal;
}

/** The path's place in the copy, if it has one. It may reach the project through a link, as by /tmp on macOS. */
export function moved(path: string, moves: readonly Move[]): string | undefined {
  const asWritten = (each: string): string | undefined => {
    const move = moves.find(({ from }) => pathWithin(from, each) !== null);
    return move && join(move.to, relative(move.from, each));
  };
  const place = asWritten(path);
  if (place !== undefined || dirname(path) === path) return place;
  const parent = moved(dirname(path), moves);
  return parent === undefined ? asWritten(realPathOf(path)) : join(parent, basename(path));
}

/** Makes `to` the same as `from`. A folder of the user's own source goes without its private files. */
export async function mirror(top: Move & { isSource?: true }, how: Mirroring): Promise<Copied> {
  const { moves, earlier, signal } = how;
  const copied = new Map<string, string>();
  const folders = [""];
  const isLeftAlone = (path: string): boolean =>
    moves.some(({ from }) => from === join(top.from, path)) ||
    (isPrivate(path) && !/(?:^|\/)node_modules(?:\/|$)/.test(path));
  if (!statOf(top.to)?.isDirectory()) rmSync(top.to, { force: true });
  for (const folder of folders) {
    await setImmediate();
    signal.throwIfAborted();
    mkdirSync(join(top.to, folder), { recursive: true });
    const extra = new Set(namesIn(join(top.to, folder)));
    for (const name of namesIn(join(top.from, folder))) {
      const path = join(folder, name);
      const [from, to] = [join(top.from, path), join(top.to, path)];
      if (top.isSource && isLeftAlone(path)) {
        // What a copy that is used again has there, a run made.
        if (!earlier) extra.delete(name);
        continue;
      }
      const [real, copy] = [statOf(from), extra.delete(name) ? statOf(to) : undefined];
      if (real?.isDirectory()) folders.push(path);
      if (real?.isDirectory() && copy?.isDirectory()) continue;
      const state = earlier?.get(path);
      if (state === stateOf(real, copy)) {
        copied.set(path, state);
        continue;
      }
      if (copy) rmSync(to, { recursive: true, force: true });
      try {
        // Links and launchers are made anew each time, since where they lead depends on the call's copy.
        if (real?.isSymbolicLink()) relink(from, to, how);
        else if (!real?.isFile()) continue;
        else if (real.size <= MAX_LAUNCHER_BYTES && NAMES_ITS_FOLDER.test(path)) relocate(from, to, real, moves);
        else {
          copyFileSync(from, to, constants.COPYFILE_FICLONE);
          utimesSync(to, real.atimeMs / 1000, real.mtimeMs / 1000);
          copied.set(path, stateOf(real, statOf(to)));
        }
      } catch (error) {
        ifUnreadable(error);
      }
    }
    for (const name of extra) rmSync(join(top.to, folder, name), { recursive: true, force: true });
  }
  return copied;
}

/** Size and mtime would not do: every file in an npm tarball has the same mtime, in every version. */
function stateOf(...files: (Stats | undefined)[]): string {
  return files.map((file) => `${file?.ino} ${file?.size} ${file?.mtimeMs} ${file?.ctimeMs}`).join();
}

/** A link to one of the repository's own packages must lead to its copy. One to a system's interpreter stays. */
function relink(from: string, to: string, { moves, placeLinked }: Mirroring): void {
  const target = resolve(dirname(from), readlinkSync(from));
  const real = realPathOf(target);
  const inCopy = moved(target, moves) ?? (statOf(real)?.isDirectory() ? placeLinked(real) : undefined);
  symlinkSync(inCopy === undefined ? target : relative(dirname(to), inCopy) || ".", to);
}

function relocate(from: string, to: string, { mode }: Stats, moves: readonly Move[]): void {
  const content = readFileSync(from);
  const text = content.toString();
  const anyFolder = moves.map((move) => move.from.replace(/[^\w/]/g, (mark) => `\\${mark}`)).join("|");
  const paths = new RegExp(`(?<![\\w./-])(?:(?:${anyFolder})(?![\\w.-])|${ANY_PATH})`, "g");
  const isText = !content.includes(0) && Buffer.from(text).equals(content);
  writeFileSync(to, isText ? text.replace(paths, (path) => moved(path, moves) ?? path) : content, { mode });
}

/** The path itself, if it leads nowhere. */
function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    return ifUnreadable(error);
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    return ifUnreadable(error) ?? [];
  }
}

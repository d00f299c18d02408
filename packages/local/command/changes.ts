import type { Stats } from "node:fs";
import { constants, lstat, readdir, readFile, realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import type { ChangedFile, Progress } from "#core/base";
import { isPrivate } from "#core/formats";
import { decode, redact, shorten } from "#core/text";
import { MAX_FILE_BYTES } from "#core/workspace";
import { ifUnreadable } from "../files/files.js";
import { MAX_COPIED_FILES } from "./list-project.js";

const MAX_CHANGED_FILES = 100;
const MAX_CHARACTERS = { file: 50_000, all: 200_000 };
/** How many new files and folders are looked at. */
const MAX_NEW_ENTRIES = MAX_COPIED_FILES;

/** What tools leave behind. It counts only where the copy had it to begin with. */
const LITTER =
  /^(?:dist|build|target|coverage|\.(?:\w+_)?cache|\.(?:coverage|eslintcache|gradle|next|tox|turbo)|\.aider.*|.*\.(?:class|egg-info|o|pyc|swp|tsbuildinfo))$/;

/** Every file, folder and link, by path. */
export type Survey = ReadonlyMap<string, Stats>;

/** Follows no link. Given an `earlier` survey, it passes over the litter that has come since. */
export async function survey(root: string, earlier?: Survey): Promise<Survey> {
  const found = new Map<string, Stats>();
  // The command may have removed the copy itself, or put a link in its place.
  const folders = (await realpath(root).catch(() => "")) === root ? [""] : [];
  let room = MAX_NEW_ENTRIES;
  for (const folder of folders) {
    for (const name of (await readdir(join(root, folder)).catch(ifUnreadable)) ?? []) {
      const path = posix.join(folder, name);
      if (isPrivate(path) || (earlier && !earlier.has(path) && (LITTER.test(name) || room-- <= 0))) continue;
      const stats = await lstat(join(root, path)).catch(() => undefined);
      if (stats) found.set(path, stats);
      if (stats?.isDirectory()) folders.push(path);
    }
  }
  return found;
}

/** `original` gives what a file held at the time of `before`. */
export async function changesIn(
  root: string,
  before: Survey,
  original: (path: string) => Promise<Uint8Array | undefined>,
  progress: Progress,
): Promise<ChangedFile[]> {
  const after = await survey(root, before);

  async function changeAt(path: string): Promise<ChangedFile | undefined> {
    const [was, is] = [before, after].map((each) => (each.get(path)?.isDirectory() ? undefined : each.get(path)));
    if (is === undefined) return was && { path, change: "deleted", text: "" };
    if (was && isUntouched(was, is)) return undefined;
    const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const now = isReadable(is) ? await readFile(join(root, path), { flag }).catch(() => undefined) : undefined;
    const then = was && isReadable(was) ? await original(path) : undefined;
    if (then && now?.equals(then)) return undefined;
    return { path, change: was ? "changed" : "created", text: addedLines(then, now) };
  }

  const changes: ChangedFile[] = [];
  let room = MAX_CHARACTERS.all;
  for (const path of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const change = await changeAt(path);
    if (change === undefined) continue;
    if (changes.length === MAX_CHANGED_FILES) {
      progress.warn(`The command changed over ${MAX_CHANGED_FILES} files. Only the first of them by name are scored.`);
      break;
    }
    const text = room > 0 ? shorten(redact(change.text), Math.min(room, MAX_CHARACTERS.file)) : "";
    room -= text.length;
    changes.push({ ...change, text });
  }
  return changes;
}

function isUntouched(was: Stats, is: Stats): boolean {
  return was.ino === is.ino && was.size === is.size && was.mtimeMs === is.mtimeMs && was.ctimeMs === is.ctimeMs;
}

function isReadable(stats: Stats): boolean {
  return stats.isFile() && stats.size <= MAX_FILE_BYTES;
}

/** By counting lines, which takes linear time where a diff doesn't. A line that only moved is not added. */
function addedLines(then: Uint8Array | undefined, now: Uint8Array | undefined): string {
  const { text } = decode(now);
  if (text.includes("\0")) return "";
  const linesOf = (whole: string): string[] => (whole === "" ? [] : whole.replace(/\r?\n$/, "").split(/\r?\n/));
  const had = new Map<string, number>();
  for (const line of linesOf(decode(then).text)) had.set(line, (had.get(line) ?? 0) + 1);
  const added = linesOf(text).filter((line) => {
    const left = had.get(line) ?? 0;
    if (left > 0) had.set(line, left - 1);
    return left === 0;
  });
  return added.join("\n");
}

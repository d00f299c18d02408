import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { dirname, extname, resolve } from "node:path";
import { InputError, LimitError } from "#core/base";
import { isPrivate, type ReadBeside } from "#core/formats";
import { decodeText, undecodedLine } from "#core/text";
import { MAX_FILE_BYTES, MAX_LOG_BYTES } from "#core/workspace";
import { ifMissing } from "#local/files/files";
import { pathWithin, unreadable } from "#local/files/walk";
import type { Session } from "./session.js";

export async function readGivenFile(session: Session, file: string): Promise<{ path: string; content: Buffer }> {
  const { path, stats } = await findFile(session, file);
  if (stats.size > MAX_LOG_BYTES) throw new LimitError(`${file} is over the limit of ${MAX_LOG_BYTES / 1e6} MB.`);
  return { path, content: await readFile(path) };
}

/** A path is taken from the current folder, or else from the workspace. */
export async function findFile(
  session: Session,
  file: string,
): Promise<{ path: string; stats: { size: number; mtime: Date } }> {
  for (const path of [resolve(session.io.cwd, file), resolve(session.folder, file)]) {
    const stats = await stat(path).catch(ifMissing);
    if (stats?.isDirectory()) throw new InputError(`${file} is a folder. Name the files in it.`);
    if (stats) return { path, stats };
  }
  throw new InputError(`${file}: there is no such file.`);
}

/** A config may be a stranger's, so it can't have files from elsewhere copied into the cases. */
export function filesBeside(config: string): ReadBeside {
  const folder = dirname(config);
  return (name) => {
    const path = resolve(folder, name);
    if (pathWithin(folder, path) === null) throw new InputError(`file://${name} is outside the config's folder`);
    const stats = existsSync(path) ? statSync(path) : undefined;
    if (!stats?.isFile()) throw new InputError(`file://${name} is not there`);
    const realPath = pathWithin(realpathSync(folder), realpathSync(path));
    if (realPath === null || isPrivate(realPath) || extname(realPath) !== extname(path))
      throw new InputError(
        `file://${name} is private, or a link to another kind of file or out of the config's folder`,
      );
    if (stats.size > MAX_FILE_BYTES) throw new InputError(`file://${name} is over ${MAX_FILE_BYTES / 1e6} MB`);
    let content: Buffer;
    try {
      content = readFileSync(path);
    } catch (error) {
      throw new InputError(`file://${name} ${unreadable(error)}`);
    }
    if (undecodedLine(content)) throw new InputError(`file://${name} is not UTF-8`);
    return decodeText(content, name);
  };
}

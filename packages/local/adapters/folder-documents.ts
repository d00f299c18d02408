import type { Dirent } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { type Document, InputError, LimitError, messageOf } from "#core/base";
import { isHawkingsOwn, isPrivate } from "#core/formats";
import { plural } from "#core/text";
import { isReadableName, MAX_BYTES, TOO_LARGE } from "#sources/reading/kinds";
import { ifMissing } from "../files/files.js";
import { pathWithin } from "../files/walk.js";

const MAX_DOCUMENTS = 20_000;

/** The documents under a folder, in order of name. `warn` hears, in one line, of those that had to be left out. */
export async function documentsIn(folder: string, warn: (message: string) => void = () => {}): Promise<Document[]> {
  const root = await realFolder(folder);
  const documents: Document[] = [];
  const leftOut: string[] = [];
  // A link to a folder is never followed: what it leads to is either outside, or found under its own name.
  const folders = [""];
  for (const parent of folders) {
    const entries = await readdir(join(root, parent), { withFileTypes: true }).catch((error: unknown): Dirent[] => {
      if (parent === "") throw new InputError(`${folder} can't be read: ${messageOf(error)}`);
      leftOut.push(`${parent} (it can't be opened)`);
      return [];
    });
    for (const entry of entries) {
      const name = parent + entry.name;
      if (entry.isDirectory()) {
        if (!isExcluded(root, name)) folders.push(`${name}/`);
      } else if (isReadableName(name) && !isExcluded(root, name)) {
        const found = await fileAt(root, name).catch(() => ({ problem: "it can't be opened" }));
        if ("problem" in found) leftOut.push(`${name} (${found.problem})`);
        else
          documents.push({ url: pathToFileURL(resolve(folder, name)).href, name, bytes: () => readFile(found.path) });
      }
      if (documents.length > MAX_DOCUMENTS)
        throw new LimitError(`${folder} holds more than ${MAX_DOCUMENTS} documents. Name a folder inside it.`);
    }
  }
  if (leftOut.length > 0)
    warn(`Left out ${plural(leftOut.length, "path")} in ${folder}, such as ${leftOut.sort().slice(0, 3).join(", ")}.`);
  return documents.sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function realFolder(folder: string): Promise<string> {
  const root = await realpath(folder)
    .catch(ifMissing)
    .catch((error: unknown) => {
      throw new InputError(`${folder} can't be read: ${messageOf(error)}`);
    });
  if (root === undefined) throw new InputError(`There is no folder ${folder}.`);
  if (!(await stat(root)).isDirectory()) throw new InputError(`${folder} is not a folder. Name the one that holds it.`);
  return root;
}

function isExcluded(root: string, name: string): boolean {
  return /(?:^|\/)\./.test(name) || isPrivate(name) || isHawkingsOwn(join(root, name).replaceAll(sep, "/"));
}

async function fileAt(root: string, name: string): Promise<{ path: string } | { problem: string }> {
  const path = await realpath(join(root, name));
  const realName = pathWithin(root, path);
  if (realName === null) return { problem: "it is a link that leaves the folder" };
  if (isExcluded(root, realName)) return { problem: "it is a link to a file that is never read" };
  const stats = await stat(path);
  if (!stats.isFile()) return { problem: "it is not a regular file" };
  return stats.size > MAX_BYTES ? { problem: TOO_LARGE } : { path };
}

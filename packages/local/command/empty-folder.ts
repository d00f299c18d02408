import { existsSync } from "node:fs";
import { mkdir, symlink } from "node:fs/promises";
import { isAbsolute, join } from "node:path";

/**
 * A folder for a command that needs no copy of the project. It holds only links to what the command line names, so that
 * `./agent.sh` is found, and a script in a folder finds the files beside it.
 */
export async function makeEmptyFolder(root: string, scratch: string, named: readonly string[]): Promise<string> {
  const folder = join(scratch, "empty");
  await mkdir(folder);
  const inProject = named.filter((path) => !isAbsolute(path) && existsSync(join(root, path)));
  for (const top of new Set(inProject.map((path) => path.split("/")[0] ?? "")))
    if (top !== "." && top !== ".." && top !== "") await symlink(join(root, top), join(folder, top));
  return folder;
}

import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { ARCHIVE_SUFFIX, foldersAbove, isPrivate, PLUGINS_FOLDER, skillAt } from "#core/formats";
import { hasCode } from "../files/files.js";
import { type Found, type Listener, unreadable, walk } from "../files/walk.js";

/** The files of the plugins' skills. Plugins may be large and many, so no other part of one is looked through. */
export async function pluginSkills(root: string, listener: Listener): Promise<Found[]> {
  const namesIn = (folder: string): string[] => {
    try {
      const entries = readdirSync(join(root, folder), { withFileTypes: true });
      return entries.flatMap((entry) => (entry.isFile() || isPrivate(entry.name) ? [] : entry.name)).sort();
    } catch (error) {
      if (!hasCode(error, "ENOENT", "ENOTDIR")) listener.onUnreadable?.(folder, unreadable(error));
      return [];
    }
  };
  const folders = namesIn(PLUGINS_FOLDER).flatMap((name) => {
    const folder = `${PLUGINS_FOLDER}/${name}`;
    const inside = namesIn(folder);
    return inside.includes("skills") ? `${folder}/skills` : inside.map((each) => `${folder}/${each}/skills`);
  });
  const files = (await Promise.all(folders.map((folder) => walk(root, folder, listener)))).flat();
  // A plugin's source may have a folder called skills too.
  const isSkill = ({ path }: Found): boolean => skillAt(path.replace(ARCHIVE_SUFFIX, "")) !== undefined;
  const homes = new Set(files.filter(isSkill).map(({ path }) => posix.dirname(path)));
  return files.filter(({ path }) => foldersAbove(path).some((folder) => homes.has(folder)));
}

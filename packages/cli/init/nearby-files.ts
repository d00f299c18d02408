import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { isPrivate, OUTPUTS_FOLDER, REPORTS_FOLDER, SETTINGS_PATH, SKILL_FOLDERS } from "#core/formats";

const DEEPEST = 4;
/** So that a look at a huge repository still ends soon. The shallowest are read first. */
const MOST_FOLDERS = 5000;
const OWN_FOLDERS = [...SKILL_FOLDERS, OUTPUTS_FOLDER, REPORTS_FOLDER];
const OTHERS_WORK = /(?:^|\/)(?:vendor|third[_-]party|site-packages|dist|build|target|coverage|\.cache|\.next)$/i;

/** The Markdown files near the top of a folder, whether or not Darwin reads them. No link is followed. */
export async function nearbyMarkdown(root: string): Promise<string[]> {
  const [folders, files]: [string[], string[]] = [[""], []];
  for (const folder of folders) {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
    // Another repository or checkout, or a workspace of its own.
    if (folder !== "" && entries.some(({ name }) => name === ".git" || name === SETTINGS_PATH)) continue;
    for (const entry of entries) {
      const path = folder + entry.name;
      if (isPrivate(path)) continue;
      if (entry.isFile() && path.endsWith(".md")) files.push(path);
      else if (entry.isDirectory() && folders.length < MOST_FOLDERS && isWorthALook(path)) folders.push(`${path}/`);
    }
  }
  return files;
}

function isWorthALook(folder: string): boolean {
  return folder.split("/").length <= DEEPEST && !OWN_FOLDERS.includes(folder) && !OTHERS_WORK.test(folder);
}

// Where the Claude Code plugin acts. It is installed for a user, so its hooks start in every project.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SETTINGS_PATH, STANDING_CHECKLIST } from "#core/formats";

export const CLAUDE_CODE_HOOK = "darwin-claude-code.cjs";
/** The files by which a project says that it uses Darwin. */
export const SIGNS = [STANDING_CHECKLIST, SETTINGS_PATH];

/** The workspace of a session that starts in this folder. Undefined if there is none, or it has hooks of its own. */
export function pluginWorkspace(project: string): string | undefined {
  const start = realpathSync(project);
  const folders = upToRepository(start) ?? [start];
  const root = folders.find((folder) => SIGNS.some((sign) => existsSync(join(folder, sign))));
  if (root === undefined) return undefined;
  // Claude Code reads the personal settings of the folder that it starts in, and of the repository's main checkout.
  const isConnected = [start, mainCheckout(folders.at(-1) ?? start)].some((folder) =>
    textAt(join(folder, ".claude", "settings.local.json")).includes(CLAUDE_CODE_HOOK),
  );
  return isConnected ? undefined : root;
}

/** The folder and those above it, as far as its repository's top. Undefined outside git. */
function upToRepository(folder: string): string[] | undefined {
  if (existsSync(join(folder, ".git"))) return [folder];
  const above = dirname(folder) === folder ? undefined : upToRepository(dirname(folder));
  return above && [folder, ...above];
}

function mainCheckout(top: string): string {
  const main = /^gitdir: (.+)\/\.git\/worktrees\/[^/]+$/m.exec(textAt(join(top, ".git")))?.[1];
  return resolve(top, main ?? ".");
}

function textAt(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

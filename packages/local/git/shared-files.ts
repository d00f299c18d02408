import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import ignore, { type Ignore } from "ignore";
import { isPrivate } from "#core/formats";
import { isInstructionPath } from "#core/workspace";
import { askGit } from "./run-git.js";

/** With no git index to ask, only this many folders are looked into, the shallowest first. */
const MAX_FOLDERS = 2000;
const GIT_TIMEOUT_MS = 10_000;
const PATTERNS = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/**", ".cursor/rules/**"].map(
  (each) => `:(glob)**/${each}`,
);

/** The files that a project shares: none that git ignores, and none of another repository or worktree inside it. */
export interface SharedFiles {
  instructionPaths: string[];
  among(paths: readonly string[]): Promise<string[]>;
}

export async function sharedFiles(root: string): Promise<SharedFiles> {
  const listed = await listByGit(root, PATTERNS);
  if (listed === undefined) return withoutGit(root);
  const literal = (path: string): string => `:(literal)${path}`;
  return {
    instructionPaths: listed.filter(isInstructionPath),
    among: async (paths) => (paths.length === 0 ? [] : ((await listByGit(root, paths.map(literal))) ?? [])),
  };
}

async function listByGit(root: string, patterns: readonly string[]): Promise<string[] | undefined> {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules/", "--"];
  const listed = await askGit(root, [...args, ...patterns], { signal: AbortSignal.timeout(GIT_TIMEOUT_MS) });
  return listed === undefined ? undefined : [...new Set(listed.split("\0").filter(Boolean))];
}

function withoutGit(root: string): SharedFiles {
  const rules = new Map<string, Ignore | undefined>();
  function rulesIn(folder: string): Ignore | undefined {
    if (!rules.has(folder)) {
      const text = orNothing(() => readFileSync(join(root, folder, ".gitignore"), "utf8"));
      rules.set(folder, text === undefined ? undefined : ignore({ allowRelativePaths: true }).add(text));
    }
    return rules.get(folder);
  }
  // A folder's path ends in a slash. The nearest .gitignore that speaks of a path decides.
  function isLeftOut(path: string): boolean {
    if (isPrivate(path) || (path.endsWith("/") && existsSync(join(root, path, ".git")))) return true;
    for (const folder of foldersOf(path).reverse()) {
      const verdict = rulesIn(folder)?.test(path.slice(folder.length));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }

  const [folders, instructionPaths]: [string[], string[]] = [[""], []];
  for (const folder of folders) {
    for (const entry of orNothing(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      const path = posix.join(folder, entry.name);
      if (!entry.isDirectory()) {
        if (isInstructionPath(path) && !isLeftOut(path)) instructionPaths.push(path);
      } else if ((folders.length < MAX_FOLDERS || /^\.(?:claude|cursor)\/rules/.test(path)) && !isLeftOut(`${path}/`))
        folders.push(`${path}/`);
    }
  }
  return {
    instructionPaths,
    among: async (paths) => paths.filter((path) => ![...foldersOf(path).slice(1), path].some(isLeftOut)),
  };
}

/** From the root down. */
function foldersOf(path: string): string[] {
  return ["", ...[...path.matchAll(/\/(?!$)/g)].map(({ index }) => path.slice(0, index + 1))];
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

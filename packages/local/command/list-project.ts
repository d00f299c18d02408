import { existsSync } from "node:fs";
import { lstat, readdir, realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import { ModelUnavailableError, type Progress } from "#core/base";
import { INSTRUCTION_PATHS, isIdentity, isPrivate, SETTINGS_PATH, SKILL_FOLDERS } from "#core/formats";
import { ifMissing, ifUnreadable } from "../files/files.js";
import { pathWithin } from "../files/walk.js";
import type { Git } from "../git/run-git.js";

export const MAX_COPIED_FILES = 50_000;
const MAX_COPIED_BYTES = 1_000_000_000;

/** What makes an agent behave as it does in the project, which people often keep out of git. */
const AGENT_PATHS = [
  ...SKILL_FOLDERS,
  ...INSTRUCTION_PATHS,
  SETTINGS_PATH,
  ".agents",
  ".claude",
  ".codex",
  ".cursor",
  ".gemini",
  ".mcp.json",
  ".pnp.cjs",
  ".pnp.loader.mjs",
  "CLAUDE.local.md",
  "GEMINI.md",
];
/** Where package managers install. A virtual environment may have any name. */
const INSTALLED =
  /(?:^|\/)(?:node_modules|\.?venv|vendor|deps|Pods|bower_components|\.bundle|\.yarn\/(?:cache|unplugged))$/;
/** Whole other checkouts of the project. */
const WORKTREES = ".claude/worktrees";

interface Source {
  root: string;
  isInGit: boolean;
  /** Paths to take even if git ignores them. */
  needed: readonly string[];
}

interface Listing {
  /** Each comes after its parent. */
  folders: string[];
  files: string[];
  /** Where each link ends up, which is always one of the files or folders. */
  links: Map<string, string>;
  /** The folders of installed packages, whose contents are not listed. */
  installed: string[];
}

/** What a copy of the project holds. No link is followed. */
export async function listProject({ root, isInGit, needed }: Source, git: Git, progress: Progress): Promise<Listing> {
  const { folders, files, links, installed }: Listing = { folders: [], files: [], links: new Map(), installed: [] };
  const wanted = [...AGENT_PATHS, ...needed];
  const isWanted = (path: string): boolean =>
    isIdentity(path) || wanted.some((each) => `${path}/`.startsWith(`${each}/`) || each.startsWith(`${path}/`));
  const ignored = new Set<string>();
  let bytes = 0;

  async function add(path: string, isIgnored: boolean): Promise<void> {
    const stats = await lstat(join(root, path)).catch(ifMissing);
    if (stats?.isDirectory()) {
      folders.push(path);
      await addAllIn(path, isIgnored);
    } else if (stats?.isSymbolicLink()) {
      const real = await realpath(join(root, path)).catch(() => undefined);
      const target = real && pathWithin(root, real);
      if (target === null) progress.warn(`${path} is a link that leaves the workspace, so it was left out.`);
      else if (target) links.set(path, target);
    } else if (stats?.isFile()) {
      files.push(path);
      bytes += stats.size;
      checkSize(files.length, bytes);
    }
  }

  async function addAllIn(folder: string, isFolderIgnored: boolean): Promise<void> {
    const names = await readdir(join(root, folder)).catch(ifUnreadable);
    // A repository inside the project has ignore rules of its own.
    if (folder === "" ? isInGit : names?.includes(".git"))
      for (const path of await ignoredIn(git, join(root, folder))) ignored.add(posix.join(folder, path));
    for (const name of names ?? []) {
      const path = posix.join(folder, name);
      const isIgnored = isFolderIgnored || ignored.has(path);
      // Copied as plain files, an environment's pip would install into the user's, whether or not git ignores it.
      const isPackages = isIgnored || isPrivate(path) ? isInstalled : isEnvironment;
      if (isPackages(root, path)) installed.push(path);
      else if (!isPrivate(path) && path !== WORKTREES && (!isIgnored || isWanted(path))) await add(path, isIgnored);
    }
  }

  await addAllIn("", false);
  const copied = new Set([...folders, ...files]);
  return { folders, files, links: new Map([...links].filter(([, target]) => copied.has(target))), installed };
}

export function isInstalled(root: string, path: string): boolean {
  return INSTALLED.test(path) ? existsSync(`${join(root, path)}/.`) : isEnvironment(root, path);
}

function isEnvironment(root: string, path: string): boolean {
  return existsSync(join(root, path, "pyvenv.cfg"));
}

async function ignoredIn(git: Git, folder: string): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const listed = await git(folder, args).catch(() => "");
  return listed.split("\0").flatMap((path) => (path ? [path.replace(/\/$/, "")] : []));
}

function checkSize(count: number, bytes: number): void {
  if (count <= MAX_COPIED_FILES && bytes <= MAX_COPIED_BYTES) return;
  const limit = count > MAX_COPIED_FILES ? `${MAX_COPIED_FILES} files` : `${MAX_COPIED_BYTES / 1e9} GB`;
  throw new ModelUnavailableError(
    `The project is too large to copy for a command: the limit is ${limit}. Have git ignore what the agent doesn't need, or give the skills a smaller workspace.`,
  );
}

import { posix } from "node:path";

const ABSOLUTE = /^(?:\/|[a-z]:\/)/i;
const WORKTREE = /\/(?:\.worktrees|\.claude\/worktrees)\/[^/]+/;
const IN_WORKTREE = new RegExp(`^${WORKTREE.source}(?=/)`);

/** With forward slashes, whichever system the chat was on. */
export function resolved(path: string, folder = ""): string {
  const slashed = path.replaceAll("\\", "/").replace(/^[a-z](?=:\/)/, (drive) => drive.toUpperCase());
  return (ABSOLUTE.test(slashed) ? posix.normalize(slashed) : posix.join(folder, slashed)).replace(/(?<=.)\/$/, "");
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** The worktree below `root` that a folder is in, by the places where agents keep them. */
export function worktreeOf(folder: string, root: string): string | undefined {
  const found = WORKTREE.exec(folder.slice(root.length));
  return found ? folder.slice(0, root.length + found.index + found[0].length) : undefined;
}

/** The root of a chat that started in `cwd`: the project's, if that is known and `cwd` is a plain folder of it. */
export function rootOf(cwd: string, project: string | undefined): string {
  return project !== undefined && isWithin(project, cwd) && !WORKTREE.test(cwd.slice(project.length)) ? project : cwd;
}

/** A file has the same path in the project and in each of its worktrees. One outside them keeps its whole path. */
export function fromRoot(path: string, root: string | undefined): string {
  if (root === undefined) return path;
  const mainCheckout = root.slice(0, WORKTREE.exec(root)?.index);
  const base = [root, mainCheckout].find((folder) => path.startsWith(`${folder}/`));
  return base === undefined ? path : path.slice(base.length).replace(IN_WORKTREE, "").slice(1);
}

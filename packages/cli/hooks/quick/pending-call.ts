// Puts a call that has yet to run into the form of a trace's step, placed in its project.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ToolCall } from "#core/traces";
import { fromRoot, isWithin, resolved, stepOfCall, worktreeOf } from "#core/traces/readers";
import type { ToolUse } from "#local/agents/protocol";

export function pendingCall({ name, action }: ToolUse, project: string, cwd: string): ToolCall {
  const { path: folder, root } = placed(resolved(cwd || project), project);
  const start = resolved(action.folder ?? ".", folder);
  // A file may lie in another checkout of the project than the agent does.
  const edits = action.edits?.flatMap(({ path, added }) => {
    const given = resolved(path, start);
    const [named = given, real = given] = [given, resolved(withoutLinks(given))]
      .map((each) => placed(each, project))
      .map((file) => resolved(fromRoot(file.path, file.root), root));
    // A file that is reached through a link in the project is edited under both its names.
    return (real !== named && isWithin(root, real) ? [named, real] : [named]).map((each) => ({ path: each, added }));
  });
  return stepOfCall(name, { ...action, edits }, { folder, root });
}

/** The project's root, or the same folder in the worktree that a path is in. Links are followed only to get there. */
function placed(given: string, project: string): { path: string; root: string } {
  const home = resolved(project);
  const path = isWithin(home, given) ? given : resolved(withoutLinks(given));
  const worktree = worktreeAround(path, home) ?? (isWithin(home, path) ? (worktreeOf(path, home) ?? home) : undefined);
  return worktree === undefined ? { path: given, root: home } : { path, root: worktree };
}

function withoutLinks(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(withoutLinks(dirname(path)), basename(path));
}

function worktreeAround(path: string, project: string): string | undefined {
  const [here, there] = [checkoutAround(path), checkoutAround(project)];
  const repository = ({ gitFolder }: Checkout): string => gitFolder.replace(/\/worktrees\/[^/]+$/, "");
  if (!here || !there || here.top === there.top || repository(here) !== repository(there)) return undefined;
  return here.top + project.slice(there.top.length);
}

interface Checkout {
  top: string;
  gitFolder: string;
}

/** Starting git would take longer than the whole hook may. */
function checkoutAround(path: string): Checkout | undefined {
  const git = resolved(".git", path);
  if (!existsSync(git)) return dirname(path) === path ? undefined : checkoutAround(dirname(path));
  const elsewhere = statSync(git).isFile() && /^gitdir: (.+)/.exec(readFileSync(git, "utf8"))?.[1];
  return { top: path, gitFolder: elsewhere ? resolved(elsewhere, path) : git };
}

/** Undefined outside git, and on a detached HEAD. */
export function branchIn(folder: string): string | undefined {
  const checkout = checkoutAround(folder);
  const head = checkout && join(checkout.gitFolder, "HEAD");
  // A repository that keeps its refs in tables has only a placeholder here.
  return head && existsSync(head)
    ? /^ref: refs\/heads\/(?!\.invalid$)(.+)/m.exec(readFileSync(head, "utf8"))?.[1]
    : undefined;
}

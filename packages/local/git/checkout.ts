import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const REFLOG_DEPTH = 1000;

export interface GitPosition {
  /** Empty outside git and on a detached head. */
  branch: string;
  /** The last time that git exchanged the files for others. It tells a return to a branch from never having left. */
  lastSwap: string;
  /** The last time that the head moved other than by a plain commit, as by a clone or a pull. */
  lastArrival: string;
}

export async function gitPosition(folder: string): Promise<GitPosition> {
  if (!mayBeInRepository(folder)) return { branch: "", lastSwap: "", lastArrival: "" };
  const git = (...args: string[]): Promise<string> =>
    promisify(execFile)("git", args, { cwd: folder }).then(
      ({ stdout }) => stdout.trim(),
      () => "",
    );
  const [branch, reflog] = await Promise.all([
    git("symbolic-ref", "--quiet", "--short", "HEAD"),
    git(
      "log",
      "--walk-reflogs",
      "--no-show-signature",
      `--max-count=${REFLOG_DEPTH}`,
      "--date=unix",
      "--format=%H %gd %gs",
      "HEAD",
      "--",
    ),
  ]);
  const entries = reflog.split("\n").map((line) => line.split(" "));
  // A checkout that stays on the same commit, as for a new branch, touches no file.
  const swaps = entries
    .filter(([commit, , action = ""], index) =>
      action === "checkout:" ? commit !== entries[index + 1]?.[0] : /^(?:reset|rebase)/.test(action),
    )
    .map((entry) => entry.slice(0, 3).join(" "));
  // The reflog counts whole seconds, so two stashes in one second differ only in how many there are.
  const arrival = entries.find(([, , action]) => action !== "commit:") ?? [];
  return {
    branch,
    lastArrival: arrival.slice(0, 3).join(" "),
    lastSwap: swaps.filter((swap) => swap === swaps[0]).join(", "),
  };
}

/** Starting git takes longer than the rest of reading a small workspace. */
export function mayBeInRepository(folder: string): boolean {
  if (process.env.GIT_DIR || existsSync(join(folder, ".git"))) return true;
  return dirname(folder) !== folder && mayBeInRepository(dirname(folder));
}

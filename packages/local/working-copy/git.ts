import { execFile } from "node:child_process";
import { promisify } from "node:util";

export interface GitPosition {
  /** Empty outside git and on a detached head. */
  branch: string;
  /** How often git has exchanged the files for others. It tells a return to a branch from never having left. */
  moves: string;
}

export async function gitPosition(folder: string): Promise<GitPosition> {
  const git = (...args: string[]): Promise<string> =>
    promisify(execFile)("git", args, { cwd: folder }).then(
      ({ stdout }) => stdout.trim(),
      () => "",
    );
  const [branch, moves] = await Promise.all([
    git("symbolic-ref", "--quiet", "--short", "HEAD"),
    git(
      "rev-list",
      "--count",
      "--walk-reflogs",
      "--extended-regexp",
      "--grep-reflog=^(checkout|reset|rebase)",
      "HEAD",
      "--",
    ),
  ]);
  return { branch, moves };
}

import { appendFile, mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { bareLines } from "#core/text";
import { readIfPresent } from "../files/files.js";
import { checkoutOf, type Git, mayBeInRepository } from "./run-git.js";

/**
 * Has this clone and its worktrees ignore some patterns. One that starts with a slash is taken from the folder. No
 * committed file changes, a tracked file stays tracked, and the project's .gitignore can overrule each.
 */
export async function keepOutOfGit(git: Git, folder: string, patterns: readonly string[]): Promise<void> {
  const checkout = mayBeInRepository(folder) ? await checkoutOf(git, folder) : undefined;
  if (checkout === undefined) return;
  const path = resolve(folder, (await git(folder, ["rev-parse", "--git-path", "info/exclude"])).trim());
  const present = bareLines((await readIfPresent(path))?.toString() ?? "");
  const home = `/${checkout.prefix.replace(/[\\*?[]/g, "\\$&")}`;
  const missing = patterns
    .map((pattern) => pattern.replace(/^\//, () => home))
    .filter((line) => !present.includes(line));
  if (missing.length === 0) return;
  await mkdir(dirname(path), { recursive: true });
  await appendFile(path, `\n${missing.join("\n")}\n`);
}

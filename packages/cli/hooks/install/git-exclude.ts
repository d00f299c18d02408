import { appendFile, mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { checkoutOf, type Git } from "#local/git/run-git";

/** Has this clone alone ignore a file, given from the project's root. No committed file changes. */
export async function keepOutOfGit(git: Git, project: string, path: string): Promise<void> {
  const checkout = await checkoutOf(git, project);
  if (!checkout || (await git(project, ["check-ignore", path]).catch(() => "")) !== "") return;
  const exclude = resolve(project, (await git(project, ["rev-parse", "--git-path", "info/exclude"])).trim());
  await mkdir(dirname(exclude), { recursive: true });
  await appendFile(exclude, `\n/${(checkout.prefix + path).replace(/[\\*?[]/g, "\\$&")}\n`);
}

import { mkdir, readFile, realpath, symlink } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { ChangedFile } from "#core/base";
import { skillAt } from "#core/formats";
import type { LocalContext } from "#models/local/cache";
import { ifMissing } from "../files/files.js";
import { checkoutOf, gitWith } from "../git/run-git.js";
import { changesIn, survey } from "./changes.js";
import { copyFiles } from "./copy-files.js";
import { type Listing, listProject } from "./list-project.js";
import { applyOverlay, type Overlay } from "./overlay.js";
import { giveRepository, type Standing } from "./repository.js";

export interface CopyRequest {
  root: string;
  /** An empty folder to make the copy in. */
  scratch: string;
  /** Paths to take even if git ignores them. */
  needed: readonly string[];
  overlay: Overlay;
}

export interface ProjectCopy {
  folder: string;
  /** What has happened in the copy since it was made. */
  changes(): Promise<ChangedFile[]>;
}

export async function copyProject(
  { root, scratch, needed, overlay }: CopyRequest,
  { env, progress, signal }: LocalContext,
): Promise<ProjectCopy> {
  const git = gitWith(env, signal);
  const checkout = await checkoutOf(git, root);
  // A project keeps its name, and its place in the repository so that the history's paths still match.
  const top = join(scratch, basename(checkout?.top ?? root) || "project");
  const folder = join(top, checkout?.prefix.slice(0, -1) ?? "");
  const listing = await listProject({ root, isInGit: checkout !== undefined, needed }, git, progress);
  await copyListed(root, folder, listing, signal);
  const written = await applyOverlay(folder, overlay);
  const before = await survey(folder);
  if (checkout) {
    // A diff that showed the skill's edit would tell the two versions apart by more than their text.
    const skills = [...overlay.keys()].filter((path) => skillAt(path) !== undefined);
    const underTest = await Promise.all(skills.map((path) => realpath(join(folder, path)).catch(ifMissing)));
    const standing: Standing = (path) => {
      if (underTest.includes(join(folder, path))) return "hidden";
      return before.get(path)?.isFile() ? "present" : "absent";
    };
    await giveRepository(git, checkout, top, standing, signal);
  }
  const original = async (path: string): Promise<Uint8Array | undefined> =>
    written.get(path) ?? readFile(join(root, path)).catch(() => undefined);
  return { folder, changes: () => changesIn(folder, before, original, progress) };
}

async function copyListed(from: string, to: string, listing: Listing, signal: AbortSignal): Promise<void> {
  for (const path of ["", ...listing.folders]) await mkdir(join(to, path), { recursive: true });
  await copyFiles(from, to, listing.files, signal);
  for (const [path, target] of listing.links)
    await symlink(relative(dirname(join(to, path)), join(to, target)) || ".", join(to, path));
}

import { appendFile, copyFile, cp, lstat, readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ifMissing } from "../files/files.js";
import type { Checkout, Git } from "../git/run-git.js";
import { copyFiles } from "./copy-files.js";

/** A larger history is read where it is. */
const MAX_COPIED_HISTORY_BYTES = 250_000_000;
/** A loose object, or a pack or its index. */
const OBJECT = /^(?:[\da-f]{2}\/[\da-f]+|pack\/[^.]+\.(?:pack|idx))$/;

/** These overrule the user's global settings. */
const SETTINGS = `[core]
hooksPath = /dev/null
fsmonitor =
[commit]
gpgSign = false
[gc]
auto = 0
[maintenance]
auto = false
`;

/** How a tracked file of the project stands in the copy. Darwin's own changes are `hidden` from git. */
export type Standing = (path: string) => "present" | "absent" | "hidden";

/**
 * Gives `top` a repository with the checkout's history, branches, tags and staged changes. It is built up from an empty
 * one, since a copy of `.git` would bring remotes, hooks and, for a worktree, a pointer to the original. Gives the
 * branch that it is on.
 */
export async function giveRepository(
  git: Git,
  checkout: Checkout,
  top: string,
  standing: Standing,
  signal: AbortSignal,
): Promise<string> {
  const ask = (...args: string[]): Promise<string> => git(checkout.top, args);
  const facts = await ask("rev-parse", "--show-object-format", "--git-common-dir");
  const [format, common = ""] = facts.split("\n");
  const [from, to] = [resolve(checkout.top, common), join(top, ".git")];
  await git(top, ["init", "--quiet", "--template=", `--object-format=${format}`]);
  await appendFile(join(to, "config"), SETTINGS);
  // The user's name may be set for this repository alone, and git makes no commit without one.
  const identity = await ask("config", "--get-regexp", "^user\\.(name|email)$").catch(() => "");
  for (const [, key = "", value = ""] of identity.matchAll(/^(\S+) (.+)$/gm))
    await git(top, ["config", "--", key, value]);

  // Refs are read before objects, so that a commit made meanwhile can't leave one pointing at nothing.
  const refs = await ask(
    "for-each-ref",
    "--format=%(objectname) %(refname)",
    "refs/heads",
    "refs/tags",
    "refs/remotes",
  );
  const head = await ask("symbolic-ref", "HEAD").then(
    (branch) => `ref: ${branch}`,
    () => ask("rev-parse", "HEAD"),
  );
  const index = await ask("ls-files", "-z", "--stage", "-t");
  await copyObjects(join(from, "objects"), join(to, "objects"), await ask("count-objects", "-v"), signal);
  await copyFile(join(from, "shallow"), join(to, "shallow")).catch(ifMissing);
  await cp(join(from, "info/exclude"), join(to, "info/exclude"), { dereference: true }).catch(ifMissing);
  await writeFile(join(to, "packed-refs"), refs);
  await writeFile(join(to, "HEAD"), head);

  const entries = [...index.matchAll(/(\S) (\d+ \w+ (\d)\t([^\0]+)\0)/g)];
  await git(top, ["update-index", "-z", "--index-info"], entries.map(([, , entry]) => entry).join(""));
  const hidden: string[] = [];
  for (const [, tag, , stage, path = ""] of entries) {
    // "S" is a file that the user's own checkout skips, and a stage above 0 is one side of a conflict.
    if (stage === "0" && (tag === "S" || (await isHidden(checkout, path, standing)))) hidden.push(`${path}\0`);
  }
  await git(top, ["update-index", "-z", "--skip-worktree", "--stdin"], hidden.join(""));
  return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? "HEAD";
}

/** `git diff` must show the user's changes, and not print every file that the copy lacks as deleted. */
async function isHidden({ top, prefix }: Checkout, path: string, standing: Standing): Promise<boolean> {
  const stands = path.startsWith(prefix) ? standing(path.slice(prefix.length)) : "hidden";
  return stands === "absent" ? (await lstat(join(top, path)).catch(ifMissing)) !== undefined : stands === "hidden";
}

async function copyObjects(from: string, to: string, counts: string, signal: AbortSignal): Promise<void> {
  const values = (pattern: RegExp): string[] => [...counts.matchAll(pattern)].map(([, value = ""]) => value);
  const bytes = values(/^size(?:-pack)?: (\d+)$/gm).reduce((sum, kibibytes) => sum + Number(kibibytes) * 1024, 0);
  const borrowed = bytes > MAX_COPIED_HISTORY_BYTES ? [from] : values(/^alternate: (.+)$/gm);
  if (bytes <= MAX_COPIED_HISTORY_BYTES) {
    const objects = (await readdir(from, { recursive: true })).filter((path) => OBJECT.test(path));
    await copyFiles(from, to, objects, signal);
  }
  if (borrowed.length > 0) await writeFile(join(to, "info/alternates"), `${borrowed.join("\n")}\n`);
}

// Tells a guard that was written in this folder from one that git or a sync brought.
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { InputError, sha256 } from "#core/base";
import type { Assertion } from "#core/checks";
import { parseChecklist } from "#core/formats";
import { demandsCommand, isGuard, trustedName } from "#core/guards";
import { decode } from "#core/text";
import { writeAtomically } from "../files/files.js";
import { mayBeInRepository, PLAIN_LOG, readingOptions, runGit } from "../git/run-git.js";

const VERSIONS_READ = 50;
const MADE_HERE = /^([\da-f]+) (?:commit(?: \((?:initial|amend)\))?|[^:]* \(pick\)):/gm;

/** For a sync that is about to replace a checklist. */
export async function noteArrivals(root: string, before: Uint8Array | undefined, after: Uint8Array): Promise<void> {
  const known = namesIn(before);
  for (const name of namesIn(after)) if (!known.has(name)) await writeAtomically(markOf(root, name), Buffer.alloc(0));
}

/** Those of the guards, by their trusted names, that came from elsewhere. If git can't say, that is all of them. */
export async function hasArrived(root: string, checklist: string, names: readonly string[]): Promise<Set<string>> {
  // Behind a link or in a submodule, git knows the file by another path.
  const path = await realpath(join(root, checklist));
  const folder = dirname(path);
  const byGit = mayBeInRepository(folder)
    ? await broughtByGit(folder, basename(path)).catch(() => new Set(names))
    : new Set();
  return new Set(names.filter((name) => byGit.has(name) || existsSync(markOf(root, name))));
}

/** The guards in any commit that git knows of, but for those that only commits made in this clone added. */
async function broughtByGit(folder: string, checklist: string): Promise<Set<string>> {
  const options = readingOptions();
  const log = async (...args: string[]): Promise<string> =>
    (await runGit(folder, ["log", ...PLAIN_LOG, "--ignore-missing", ...args], options)).toString();
  const everywhere = ["--all", "--reflog", "--full-history", "FETCH_HEAD", "MERGE_HEAD"];
  const commits = await log(
    "--format=%H %P",
    `--max-count=${VERSIONS_READ}`,
    ...everywhere,
    "--",
    `:(literal)${checklist}`,
  );
  if (commits === "") return new Set();
  const reflog = await log("--walk-reflogs", "--format=%H %gs", "--all");
  const own = new Set([...reflog.matchAll(MADE_HERE)].map(([, hash]) => hash));
  const at = async (commit: string): Promise<Set<string>> =>
    namesIn(await runGit(folder, ["cat-file", "blob", `${commit}:./${checklist}`], options).catch(() => undefined));
  const [committed, addedHere, addedElsewhere] = [await at("HEAD"), new Set<string>(), new Set<string>()];
  for (const [commit = "", ...parents] of commits
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" "))) {
    const [names, ...before] = await Promise.all([at(commit), ...parents.map(at)]);
    for (const name of names) {
      committed.add(name);
      if (!before.some((each) => each.has(name))) (own.has(commit) ? addedHere : addedElsewhere).add(name);
    }
  }
  return new Set([...committed].filter((name) => addedElsewhere.has(name) || !addedHere.has(name)));
}

/** A checklist's guards that demand a command. One that can't be read has none. */
export function guardsDemandingIn(checklist: string): Assertion[] {
  try {
    return parseChecklist(checklist, "").assertions.filter((each) => isGuard(each) && demandsCommand(each));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

function namesIn(checklist: Uint8Array | undefined): Set<string> {
  return new Set(guardsDemandingIn(decode(checklist).text).map(trustedName));
}

function markOf(root: string, name: string): string {
  return join(root, ".darwin", "arrived", sha256(name));
}

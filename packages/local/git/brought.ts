import { realpath } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { mayBeInRepository, PLAIN_LOG, readingOptions, runGit } from "./run-git.js";

const VERSIONS_READ = 50;
const MADE_HERE = /^([\da-f]+) (?:commit(?: \((?:initial|amend)\))?|[^:]* \(pick\)):/gm;

/** A file's entries in any commit that git knows of, but for those that only commits made in this clone added. */
export async function broughtByGit(
  path: string,
  namesIn: (content: Uint8Array | undefined) => ReadonlySet<string>,
): Promise<Set<string>> {
  // Behind a link or in a submodule, git knows the file by another path.
  const real = await realpath(path);
  const [folder, file] = [dirname(real), basename(real)];
  if (!mayBeInRepository(folder)) return new Set();
  const options = readingOptions();
  const log = async (...args: string[]): Promise<string> =>
    (await runGit(folder, ["log", ...PLAIN_LOG, "--ignore-missing", ...args], options)).toString();
  const everywhere = ["--all", "--reflog", "--full-history", "FETCH_HEAD", "MERGE_HEAD"];
  const commits = await log("--format=%H %P", `--max-count=${VERSIONS_READ}`, ...everywhere, "--", `:(literal)${file}`);
  if (commits === "") return new Set();
  const reflog = await log("--walk-reflogs", "--format=%H %gs", "--all");
  const own = new Set([...reflog.matchAll(MADE_HERE)].map(([, hash]) => hash));
  const at = async (commit: string): Promise<ReadonlySet<string>> =>
    namesIn(await runGit(folder, ["cat-file", "blob", `${commit}:./${file}`], options).catch(() => undefined));
  const [committed, addedHere, addedElsewhere] = [new Set(await at("HEAD")), new Set<string>(), new Set<string>()];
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

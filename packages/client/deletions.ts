import { posix } from "node:path";
import { ROUTES } from "#api/routes/index";
import { isLog, kindOf, skillAt } from "#core/formats";
import { decode } from "#core/text";
import { howWiped, isSameSkill, readText } from "#core/workspace";
import type { TeamFolder } from "./team-folder.js";

/** What the team would lose if this folder's word were taken for it. */
export interface Deletions {
  /** Files that are missing or emptied here, and logs that were started again. */
  paths: string[];
  restarted: string[];
  /** The new places of skills that were moved. They are pushed with the deletion of the old, or not at all. */
  arrivals: string[];
  /** The files that git doesn't track, if they all went at once, as with `git clean`. */
  cleaned: string[];
  needsYes: boolean;
}

/** `edited` is the paths at which the folder differs from its base. */
export async function findDeletions(copy: TeamFolder, edited: readonly string[]): Promise<Deletions> {
  const { folder, listing, base } = copy;
  const kind = (path: string): ReturnType<typeof kindOf> => kindOf(path, folder.settings);
  const missing = edited.filter((path) => !folder.manifest.has(path));
  const [wiped, restarted]: [string[], string[]] = [[], []];
  for (const path of edited.filter((each) => folder.manifest.has(each) && listing.files.has(each))) {
    const how = await wipeOf(copy, path);
    if (how !== null) wiped.push(path);
    if (how === "restarted") restarted.push(path);
  }
  const { moved, arrivals } = await findMoves(copy, missing, edited);
  const lost = [...missing.filter((path) => !moved.has(path)), ...wiped];
  // One that git tracked until now was deleted by a commit.
  const untracked = base
    .paths()
    .filter((path) => base.get(path) && copy.isUntracked(path) && !base.notesOn(path).wasTracked)
    .filter((path) => !copy.ignored.has(path) && !copy.isLeftOut(path));
  const gone = untracked.filter((path) => !folder.manifest.has(path) || restarted.includes(path));
  const isCleaned = moved.size === 0 && gone.length > 0 && gone.length === untracked.length;
  const isWhole = (path: string): boolean => !["skill-support", "report", "read-only"].includes(kind(path) ?? "");
  const needsYes = isCleaned || lost.some(isWhole) || lost.filter((path) => gone.includes(path)).length > 1;
  return { paths: [...missing, ...wiped].sort(), restarted, arrivals, cleaned: isCleaned ? gone : [], needsYes };
}

async function wipeOf(copy: TeamFolder, path: string): Promise<ReturnType<typeof howWiped>> {
  const { folder, base, files } = copy;
  const [from, own = "", kind] = [base.get(path), folder.manifest.get(path), kindOf(path, folder.settings)];
  if (from === null || kind === "report") return null;
  const after = await readText(files.cache, own);
  if (!isLog(kind) && after.trim() !== "") return null;
  const old =
    from === undefined
      ? (await copy.askOfHistory(path, own)).base?.content
      : (await files.cache.has(from)) && (await files.cache.get(from));
  const before = old ? decode(old).text : "";
  if (!isLog(kind)) return before.trim() === "" ? null : "emptied";
  return howWiped(before, after, kind, base.mayBeReplaced(path) && (from === undefined || copy.isUntracked(path)));
}

async function findMoves(
  { folder, listing, base, files: { cache } }: TeamFolder,
  missing: readonly string[],
  edited: readonly string[],
): Promise<{ moved: Set<string>; arrivals: string[] }> {
  const added = edited.filter((path) => !listing.files.has(path));
  const [moved, arrivals] = [new Set<string>(), new Set<string>()];
  for (const old of missing) {
    const [name, from] = [skillAt(old), base.get(old)];
    if (name === undefined || !from || !(await cache.has(from))) continue;
    for (const path of added.filter((each) => skillAt(each) !== undefined && !arrivals.has(each))) {
      const text = await readText(cache, folder.manifest.get(path) ?? "");
      if (!isSameSkill(name, await readText(cache, from), skillAt(path) ?? "", text)) continue;
      const [oldHome, newHome] = [`${posix.dirname(old)}/`, `${posix.dirname(path)}/`];
      for (const each of added) if (each.startsWith(newHome)) arrivals.add(each);
      for (const each of missing)
        if (each.startsWith(oldHome) && arrivals.has(newHome + each.slice(oldHome.length))) moved.add(each);
      break;
    }
  }
  return { moved, arrivals: [...arrivals] };
}

/** A new clone never had a file that `git revert` deleted, and would fetch it. It counts as deleted there too. */
export async function noteReverted(copy: TeamFolder): Promise<void> {
  const { folder, listing, base, repository } = copy;
  const unseen = [...listing.files].filter(
    ([path]) => base.get(path) === undefined && !folder.manifest.has(path) && copy.isUntracked(path),
  );
  const reverted = unseen.length > 0 ? await repository.revertedAway() : undefined;
  for (const [path, hash] of unseen) {
    const commit = reverted?.get(path);
    if (!commit || (await repository.versionAt(commit, path, folder.settings))?.hash !== hash) continue;
    // Otherwise the team has had the deletion, and put the file back.
    const { isEarlier } = await copy.client.call(ROUTES.checkVersion, { params: { hash }, query: { path } });
    if (isEarlier) continue;
    base.set(path, hash);
    base.notesOn(path).wasTracked = true;
  }
}

import { posix } from "node:path";
import { ROUTES } from "#api/routes/index";
import { isLog } from "#core/formats";
import { hasRole } from "#core/teams";
import { decode } from "#core/text";
import { type Deletion, findMove, howDeleted, readText } from "#core/workspace";
import type { SyncedFile, TeamFolder } from "./team-folder.js";

/** What becomes of files that the team has and the folder has lost. */
export type Decision = "delete" | "restore" | "wait";
export type Decide = (paths: readonly string[], needsYes: boolean) => Promise<Decision>;

/** One of these may be deleted without a yes. */
const MINOR_KINDS = ["skill-support", "report", "read-only"];

/**
 * Finds what the folder has lost, and has it deleted for the team, or fetched again, or left to wait as `missing`.
 * `arrivals` are the new places of skills that were moved. They are pushed with the deletion of the old, or not at all.
 */
export async function settleDeletions(
  copy: TeamFolder,
  decide: Decide | undefined,
): Promise<{ missing: string[]; arrivals: string[] }> {
  const mayDelete = hasRole(copy.listing.role, "approver");
  if (mayDelete) await noteReverted(copy);
  const edited = copy.edited().filter(({ kind, ours }) => kind !== "read-only" || (decide && ours === null));
  const lost = new Map<string, Deletion>();
  for (const file of edited) {
    const how = await deletionOf(copy, file);
    if (how) lost.set(file.path, how);
  }
  if (lost.size === 0) return { missing: [], arrivals: [] };
  const { moved, arrivals } = await findMoves(copy, edited);
  const { cleaned, needsYes } = weigh(copy, lost, moved);
  const decision = mayDelete ? await decide?.([...lost.keys()], needsYes) : "restore";
  const missing: string[] = [];
  for (const [path, how] of decision === "delete" ? [] : lost) {
    const { kind, base, ours, theirs } = copy.file(path);
    // The team keeps a log that it has added to, even when it is deleted.
    const hasGrown = how === "missing" && isLog(kind) && theirs !== base;
    const isRestored = decision ? decision === "restore" : how === "restarted" || cleaned.includes(path) || hasGrown;
    // A file that is its own base takes the team's, and a log with no base keeps both sides.
    if (isRestored) copy.base.set(path, how === "restarted" ? null : ours);
    else missing.push(path);
  }
  return { missing, arrivals: missing.length > 0 ? arrivals : [] };
}

async function deletionOf(copy: TeamFolder, { path, kind, base, ours, theirs }: SyncedFile): Promise<Deletion | null> {
  // The team loses nothing by a file that is new to it.
  if (ours !== null && (base === null || theirs === null)) return null;
  const { cache } = copy.files;
  return howDeleted({
    kind,
    async before() {
      if (base) return (await cache.has(base)) ? readText(cache, base) : "";
      return decode((await copy.askOfHistory(path, ours ?? "")).base?.content).text;
    },
    after: ours && (await readText(cache, ours)),
    mayBeNew: copy.base.mayBeReplaced(path) && (base === undefined || copy.isUntracked(path)),
  });
}

/** `cleaned` is the files that git doesn't track, if they all went at once, as with `git clean`. */
function weigh(
  copy: TeamFolder,
  lost: ReadonlyMap<string, Deletion>,
  moved: ReadonlySet<string>,
): { cleaned: string[]; needsYes: boolean } {
  const { base, folder } = copy;
  // One that git tracked until now was deleted by a commit.
  const untracked = base
    .paths()
    .filter((path) => base.get(path) && copy.isUntracked(path) && !base.notesOn(path).wasTracked)
    .filter((path) => !copy.ignored.has(path) && !copy.isLeftOut(path));
  const gone = untracked.filter((path) => !folder.manifest.has(path) || lost.get(path) === "restarted");
  if (moved.size === 0 && gone.length > 0 && gone.length === untracked.length) return { cleaned: gone, needsYes: true };
  const deleted = [...lost.keys()].filter((path) => !moved.has(path));
  const isMajor = deleted.some((path) => !MINOR_KINDS.includes(copy.file(path).kind ?? ""));
  return { cleaned: [], needsYes: isMajor || deleted.filter((path) => gone.includes(path)).length > 1 };
}

async function findMoves(
  { files }: TeamFolder,
  edited: readonly SyncedFile[],
): Promise<{ moved: Set<string>; arrivals: string[] }> {
  const missing = edited.filter(({ ours }) => ours === null);
  const added = new Map(edited.flatMap(({ path, ours, theirs }) => (ours && !theirs ? [[path, ours] as const] : [])));
  const [moved, arrivals] = [new Set<string>(), new Set<string>()];
  for (const old of missing) {
    const [place] = (await findMove(files.cache, old.path, old.base, added)) ?? [];
    if (place === undefined) continue;
    const [oldHome, newHome] = [`${posix.dirname(old.path)}/`, `${posix.dirname(place)}/`];
    for (const path of added.keys()) if (path.startsWith(newHome) && added.delete(path)) arrivals.add(path);
    for (const { path } of missing)
      if (path.startsWith(oldHome) && arrivals.has(newHome + path.slice(oldHome.length))) moved.add(path);
  }
  return { moved, arrivals: [...arrivals] };
}

/** A new clone never had a file that `git revert` deleted, and would fetch it. It counts as deleted there too. */
async function noteReverted(copy: TeamFolder): Promise<void> {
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

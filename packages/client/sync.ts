import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeProblems } from "#core/base";
import { CONFLICT_SUFFIX, isLog, isUntouched, kindOf, readErrorsLog } from "#core/formats";
import { type FileChange, mayPush } from "#core/jobs/sync";
import { hasRole } from "#core/teams";
import { blankPrivate, decode } from "#core/text";
import { describeTwin, findTwins, readText } from "#core/workspace";
import { writeAtomically } from "#local/files/files";
import { forgetWithTeam } from "#local/working-copy/forget";
import { findDeletions, noteReverted } from "./deletions.js";
import { type Listing, listFiles } from "./team-files.js";
import { type Link, type SyncReport, TeamFolder } from "./team-folder.js";

const ONLY_ADDS =
  "An agent's key may only add entries to it. Undo the changes to earlier ones, or sync with an approver's.";
const SHALLOW =
  'This clone is shallow, so a git revert of it can\'t be told from an old copy. Run "git fetch --unshallow".';
const PURGED = "The team has purged it. Delete it, or give it another name to share it again.";

/** What becomes of files that the team has and the folder has lost. */
export type Decision = "delete" | "restore" | "wait";

export interface SyncOptions {
  /** Without this, the folder's own changes stay in it, and the files that they are in are left alone. */
  push: boolean | "logs";
  /** Also when it finds nothing forgotten or deleted, the folder's copies of old versions go. */
  dropsCopies?: boolean;
  /**
   * Absent when nobody asked for this sync by name. Such a sync deletes nothing for the team, and moves no file of a
   * team whose files travel by git.
   */
  decide?: (paths: readonly string[], needsYes: boolean) => Promise<Decision>;
}

/** Three-way sync. The server merges; a file whose lines both sides changed stays as each side has it. */
export function sync(link: Link, options: SyncOptions): Promise<SyncReport> {
  const { push, decide } = options;
  async function work(copy: TeamFolder): Promise<void> {
    let { listing } = copy;
    const before = copy.folder;
    if (decide || !listing.git) {
      const { changes, kept } = await sortEdits(copy, options);
      if (changes.length > 0) listing = await pushChanges(copy, changes, kept);
      await copy.pull(listing, (path) => kept.has(path) || isInConflict(copy, path));
      copy.report.conflicts = copy.base.paths().filter((path) => isInConflict(copy, path));
      for (const path of copy.base.paths()) copy.base.notesOn(path).isInConflict = copy.report.conflicts.includes(path);
      if (decide) nameIgnoredCopies(copy, listing);
    }
    if (push === true) await copy.sendOutputs(listing);
    const hasForgotten = await forgetWithTeam({ ...link, team: link.ports }, before, copy.folder);
    copy.dropsCopies = hasForgotten || options.dropsCopies === true;
  }
  return TeamFolder.open(link, work, { mayGiveWay: push === false });
}

/** Adds to `kept` what the team didn't take, and gives the team's files afterwards. */
async function pushChanges(copy: TeamFolder, changes: FileChange[], kept: Set<string>): Promise<Listing> {
  const { conflicts, refused } = await copy.files.push({ files: changes }, copy.listing);
  const listing = await listFiles(copy.client);
  for (const path of [...conflicts, ...refused]) kept.add(path);
  const taken = changes.filter(({ path }) => !kept.has(path));
  for (const { path, hash = null } of taken) copy.base.set(path, hash);
  copy.notePush(
    taken.map(({ path }) => path),
    listing,
  );
  for (const { path, hash } of taken) {
    if (!hash || kindOf(path, copy.folder.settings) !== "errors") continue;
    // The server reads the log, and has no way to say what it passed over.
    const { warnings } = readErrorsLog(blankPrivate(await readText(copy.files.cache, hash)));
    if (warnings.length > 0) copy.warn(describeProblems(path, warnings));
  }
  for (const path of conflicts) await markConflict(copy, path, listing.files.get(path));
  for (const path of refused)
    copy.report.skipped.push({ path, reason: kindOf(path, copy.folder.settings) === "errors" ? ONLY_ADDS : PURGED });
  return listing;
}

function editedPaths(copy: TeamFolder): string[] {
  const { folder, base, listing } = copy;
  return [...new Set([...folder.manifest.keys(), ...base.paths()])].sort().filter((path) => {
    const own = folder.manifest.get(path) ?? null;
    // The team's copy of a file that is only read follows whichever folder has the file, since no pull brings it here.
    const isOwnWord = own !== base.get(path) || (own !== null && kindOf(path, folder.settings) === "read-only");
    return isOwnWord && own !== (listing.files.get(path) ?? null) && !copy.isLeftOut(path) && !isInConflict(copy, path);
  });
}

/** The folder's edits: those to push, and those that stay in it. */
async function sortEdits(
  copy: TeamFolder,
  options: SyncOptions,
): Promise<{ changes: FileChange[]; kept: Set<string> }> {
  const { folder, listing, report, base } = copy;
  const { push, decide } = options;
  const kept = new Set([...(await keepIgnored(copy, decide === undefined)), ...(await settleDeletions(copy, options))]);
  const changes: FileChange[] = [];
  for (const path of editedPaths(copy).filter((each) => !kept.has(each))) {
    const [kind, isDeletion] = [kindOf(path, folder.settings), !folder.manifest.has(path)];
    const isOffered = push === "logs" ? kind === "errors" : push;
    const mayGo = isOffered && (decide || !isDeletion) && mayPush(listing.role, path, kind, isDeletion);
    if (mayGo && (await mayBeReverted(copy, path))) {
      kept.add(path);
      report.skipped.push({ path, reason: SHALLOW });
    } else if (mayGo) changes.push(await copy.changeOf(path, base.get(path)));
    else if (kind === "read-only") kept.add(path);
    else if (!(await copy.isOnlyOutOfDate(path))) {
      kept.add(path);
      const reason = `It differs from the team's, and a key with the role ${listing.role} may not push it.`;
      if (push) report.skipped.push({ path, reason });
    }
  }
  // The server would refuse the whole push for one of these.
  const deleted = new Set(changes.flatMap(({ path, hash }) => (hash === null ? path : [])));
  const staying = [...listing.files.keys()].filter((path) => !deleted.has(path));
  const added = changes.flatMap(({ path }) => (listing.files.has(path) ? [] : path));
  for (const [path, twin] of findTwins(staying, added)) {
    kept.add(path);
    report.problems.push(`${path} was not pushed: it ${describeTwin(twin)}`);
  }
  return { changes: changes.filter(({ path }) => !kept.has(path)), kept };
}

/** Only git's history tells a file that was reverted from one that is out of date, and a shallow clone has none. */
async function mayBeReverted(copy: TeamFolder, path: string): Promise<boolean> {
  const isUnsure = copy.base.get(path) === undefined && copy.listing.files.has(path) && !copy.isUntracked(path);
  if (!isUnsure || isLog(kindOf(path, copy.folder.settings))) return false;
  return (await copy.repository.hasRevertWithoutHistory()) && copy.isOnlyOutOfDate(path);
}

/** Gives the files that git ignores and that are this folder's own. They are not sent, written over or deleted. */
async function keepIgnored(copy: TeamFolder, isImplied: boolean): Promise<string[]> {
  const { folder, listing, base } = copy;
  const kept: string[] = [];
  for (const [path, own] of folder.manifest) {
    const [notes, teams] = [base.notesOn(path), listing.files.get(path)];
    // A clean, a stash or another branch can take the .gitignore away, and leave the file.
    notes.wasIgnored = copy.staysHere(path) || (isImplied && notes.wasIgnored && copy.isUntracked(path));
    if (!notes.wasIgnored || own === teams) continue;
    const isTeams = own === base.get(path) || (teams !== undefined && (await copy.isOnlyOutOfDate(path)));
    if (isTeams && (teams !== undefined || notes.isPulled)) continue;
    if (teams === undefined) base.set(path, null);
    kept.push(path);
  }
  copy.report.ignored.push(...kept);
  return kept;
}

/** Gives the paths that wait for a person's decision. */
async function settleDeletions(copy: TeamFolder, { push, decide }: SyncOptions): Promise<string[]> {
  const { folder, listing, base } = copy;
  const mayDelete = hasRole(listing.role, "approver");
  if (mayDelete) await noteReverted(copy);
  const isCopy = (path: string): boolean => kindOf(path, folder.settings) === "read-only";
  const edited = editedPaths(copy).filter((path) => !isCopy(path) || (decide && !folder.manifest.has(path)));
  const { paths, restarted, arrivals, cleaned, needsYes } = await findDeletions(copy, edited);
  if (paths.length === 0) return [];
  const decision = mayDelete ? await decide?.(paths, needsYes) : "restore";
  if (decision === "delete") return [];
  const isRestored = (path: string): boolean => {
    if (decision !== undefined) return decision === "restore";
    // The team keeps a log that it has added to, even when it is deleted.
    const hasGrown = isLog(kindOf(path, folder.settings)) && listing.files.get(path) !== base.get(path);
    return restarted.includes(path) || cleaned.includes(path) || (hasGrown && !folder.manifest.has(path));
  };
  const [restored, waiting] = [paths.filter(isRestored), paths.filter((path) => !isRestored(path))];
  // A file that is its own base takes the team's, and a log with no base keeps both sides.
  for (const path of restored) base.set(path, restarted.includes(path) ? null : (folder.manifest.get(path) ?? null));
  if (push === true) copy.report.missing = waiting;
  return waiting.length > 0 ? [...waiting, ...arrivals] : [];
}

/** Only a purge takes a file out of the team's history, and that is for a person to ask for. */
function nameIgnoredCopies(copy: TeamFolder, { files }: Listing): void {
  for (const [path, content] of copy.folder.contents) {
    if (!files.has(path) || !copy.staysHere(path) || copy.base.notesOn(path).isPulled) continue;
    if (isUntouched(decode(content).text)) continue;
    const reason = `Git ignores it, but the team has a copy from before. "darwin forget --file" with its path purges that.`;
    copy.report.skipped.push({ path, reason });
  }
}

/** The copy beside the file is the whole mark of a conflict. Deleting it says that the file is now as it should be. */
async function markConflict(copy: TeamFolder, path: string, teams: string | undefined): Promise<void> {
  if (teams === undefined) return;
  await copy.files.fetch([teams]);
  await copy.repository.exclude(`*${CONFLICT_SUFFIX}`);
  await writeAtomically(join(copy.root, path + CONFLICT_SUFFIX), await copy.files.cache.get(teams));
  copy.base.set(path, teams);
}

function isInConflict({ root }: TeamFolder, path: string): boolean {
  return existsSync(join(root, path + CONFLICT_SUFFIX));
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type FileChange, mayPush } from "#core/jobs/push-request";
import { CONFLICT_SUFFIX, kindOf } from "#core/workspace/layout";
import { writeAtomically } from "#local/files";
import { listFiles } from "./team-files.js";
import { type Link, type SyncReport, TeamFolder } from "./team-folder.js";

const ONLY_ADDS =
  "An agent's key may only add entries to it. Undo the changes to earlier ones, or sync with an approver's.";

export interface SyncOptions {
  /** Without this, the folder's own changes stay in it, and the files that they are in are left alone. */
  push: boolean | "logs";
  /** Nobody asked for this sync by name, so it moves no file of a team whose files travel by git. */
  isImplied: boolean;
}

/** Three-way sync. The server merges; a file whose lines both sides changed stays as each side has it. */
export function sync(link: Link, { push, isImplied }: SyncOptions): Promise<SyncReport> {
  return TeamFolder.open(link, async (copy) => {
    let { listing } = copy;
    if (!isImplied || !listing.git) {
      const { changes, kept } = await sortEdits(copy, push);
      if (changes.length > 0) {
        const { conflicts, refused } = await copy.files.push({ files: changes }, listing);
        listing = await listFiles(link.client);
        const taken = changes.filter(({ path }) => !conflicts.includes(path) && !refused.includes(path));
        for (const { path, hash = null } of taken) copy.base.set(path, hash);
        copy.notePush(
          taken.map(({ path }) => path),
          listing,
        );
        for (const path of conflicts) await markConflict(copy, path, listing.files.get(path));
        copy.report.skipped.push(...refused.map((path) => ({ path, reason: ONLY_ADDS })));
        kept.push(...conflicts, ...refused);
      }
      await copy.pull(listing, (path) => kept.includes(path) || isInConflict(copy, path));
      copy.report.conflicts = [...copy.base.keys()].filter((path) => isInConflict(copy, path));
    }
    if (push === true) await copy.sendOutputs(listing);
  });
}

function editedPaths(copy: TeamFolder): string[] {
  const { folder, base, listing } = copy;
  return [...new Set([...folder.manifest.keys(), ...base.keys()])].sort().filter((path) => {
    const own = folder.manifest.get(path) ?? null;
    // The team's copy of a file that is only read follows whichever folder has the file, since no pull brings it here.
    const isOwnWord = own !== base.get(path) || (own !== null && kindOf(path, folder.settings) === "read-only");
    return isOwnWord && own !== (listing.files.get(path) ?? null) && !copy.isLeftOut(path);
  });
}

/** The folder's edits: those to push, and those that stay in it. */
async function sortEdits(
  copy: TeamFolder,
  push: SyncOptions["push"],
): Promise<{ changes: FileChange[]; kept: string[] }> {
  const {
    folder,
    listing: { role },
    report,
    base,
  } = copy;
  const [changes, kept]: [FileChange[], string[]] = [[], []];
  for (const path of editedPaths(copy).filter((each) => !isInConflict(copy, each))) {
    const [kind, isDeletion] = [kindOf(path, folder.settings), !folder.manifest.has(path)];
    const isOffered = push === "logs" ? kind === "errors" && !isDeletion : push;
    if (isOffered && mayPush(role, path, kind, isDeletion)) changes.push(await copy.changeOf(path, base.get(path)));
    else if (kind !== "read-only" && !(await copy.isOnlyOutOfDate(path))) kept.push(path);
  }
  const reason = `It differs from the team's, and a key with the role ${role} may not push it.`;
  if (push) report.skipped.push(...kept.map((path) => ({ path, reason })));
  return { changes, kept };
}

/** The copy beside the file is the whole mark of a conflict. Deleting it says that the file is now as it should be. */
async function markConflict(copy: TeamFolder, path: string, teams: string | undefined): Promise<void> {
  if (teams === undefined) return;
  await copy.files.fetch([teams]);
  await writeAtomically(join(copy.root, path + CONFLICT_SUFFIX), await copy.files.cache.get(teams));
  copy.base.set(path, teams);
}

function isInConflict({ root }: TeamFolder, path: string): boolean {
  return existsSync(join(root, path + CONFLICT_SUFFIX));
}

import { InputError } from "#core/base";
import { editsWithoutForgotten } from "#core/forgetting";
import { acceptSnapshot } from "#core/jobs/capture";
import { publishRules } from "#core/memory";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { decode } from "#core/text";
import { undoEdit } from "#core/watch";
import {
  baseOf,
  CONFLICT,
  changedPaths,
  checkFileCount,
  checkGrowth,
  describeTwin,
  type Edit,
  findMove,
  findTwins,
  getHead,
  growthBetween,
  keepsEveryEntry,
  keepsWhatWasAdded,
  type Manifest,
  nameSnapshot,
  putManifest,
  readText,
  reconcile,
  rememberVersions,
  Workspace,
} from "#core/workspace";

export interface Applied {
  conflicts: string[];
  refused: string[];
}

/**
 * Merges people's edits into the team's files. Where an edit and the team changed the same lines, the team's version
 * stands unless `overrule` is set, and the path is returned.
 */
export async function applyEdits(team: Team, edits: readonly Edit[], overrule = false): Promise<Applied> {
  const { touchedRules, ...applied } = await retryOnConflict(async () => {
    const head = await getHead(team);
    const before = await Workspace.at(team, head.snapshot);
    const { merged, ...outcome } = await mergeAll(team, before, edits, overrule);
    const changed = changedPaths(before.files, merged);
    if (changed.length === 0) return { ...outcome, touchedRules: false };
    checkFileCount(merged.size);
    refuseTwins(before.files, [...merged.keys()]);
    await checkGrowth(team, before, await growthBetween(team.blobs, before.files, merged));
    const isLost = (path: string): boolean =>
      (!merged.has(path) && before.kindOf(path) !== "read-only") || outcome.conflicts.includes(path);
    if (changed.some(isLost)) await nameSnapshot(team, head.snapshot, before.files.size, "before a push");
    await rememberVersions(team, before, changed, mergedIn(edits, before.files, merged));
    await acceptSnapshot(team, head, { snapshot: await putManifest(team.blobs, merged), swapped: false, records: [] });
    return { ...outcome, touchedRules: changed.some((path) => before.kindOf(path) === "learnings") };
  });
  if (touchedRules) await publishRules(team);
  return applied;
}

/** The pushed versions that became part of another. A later copy of one brings nothing new. */
function mergedIn(edits: readonly Edit[], before: Manifest, after: Manifest): Manifest {
  const isMerged = ({ path, to }: Edit): boolean =>
    before.get(path) !== after.get(path) && ![before.get(path), after.get(path)].includes(to ?? undefined);
  return manifestOf(edits.filter(isMerged));
}

/** The files that the edits bring. */
export function manifestOf(edits: readonly Edit[]): Manifest {
  return new Map(edits.flatMap(({ path, to }) => (to === null ? [] : [[path, to] as const])));
}

/** `paths` is all that the team would have. Twins that it has already are let be. */
export function refuseTwins(before: Manifest, paths: readonly string[]): void {
  const [staying, added] = [paths.filter((path) => before.has(path)), paths.filter((path) => !before.has(path))];
  for (const [path, twin] of findTwins(staying, added)) throw new InputError(`${path} ${describeTwin(twin)}`);
}

/** The team's files as the edits would leave them. It moves no head. */
export async function mergeAll(
  team: Team,
  before: Workspace,
  given: readonly Edit[],
  overrule: boolean,
): Promise<Applied & { merged: Manifest }> {
  const merged = new Map(before.files);
  const { edits, purged } = await editsWithoutForgotten(team, before, given);
  const { conflicts, refused }: Applied = { conflicts: [], refused: purged };
  for (const edit of await followMoves(team, before, edits)) {
    const { path, to: ours } = edit;
    const [theirs, kind] = [before.files.get(path) ?? null, before.kindOf(path)];
    // The copy of a file that is only read has nothing of Darwin's to keep.
    const base = ours === theirs || kind === "read-only" ? theirs : await baseOf(team, edit, theirs);
    const versions = { base, ours, theirs };
    let hash = await reconcile(team.blobs, versions, kind);
    if (hash === CONFLICT && overrule && kind === "skill") hash = await keepBothRules(team, edit, theirs);
    if (hash === CONFLICT) conflicts.push(path);
    if (hash === CONFLICT && !overrule) continue;
    // Lines from two versions of a file such as JSON may not fit together.
    if (hash === CONFLICT && path.endsWith(".md")) hash = await reconcile(team.blobs, versions, kind, true);
    if (hash === CONFLICT) hash = ours;
    if (hash === null) merged.delete(path);
    else if (edit.mayOnlyAdd && !keepsEveryEntry(await before.text(path), await readText(team.blobs, hash)))
      refused.push(path);
    else merged.set(path, hash);
  }
  // A skill whose deletion is in conflict keeps its checks and cases too.
  const undeleted = edits.filter(({ path, to }) => to === null && !overrule && conflicts.includes(path));
  for (const skill of before.skills.filter(({ path }) => undeleted.some((edit) => edit.path === path))) {
    const home = skill.path.replace(/SKILL\.md$/, "");
    for (const [path, hash] of before.files) if (path.startsWith(home) && !merged.has(path)) merged.set(path, hash);
  }
  return { merged, conflicts, refused };
}

/** Where a person has moved a skill that the team has changed since, carries that change over to its new place. */
async function followMoves({ blobs }: Team, { files }: Workspace, edits: readonly Edit[]): Promise<Edit[]> {
  const followed = new Map(edits.map((edit) => [edit.path, edit]));
  const added = manifestOf(edits.filter(({ path }) => !files.has(path)));
  for (const { path, from: base = null, to } of edits) {
    const theirs = files.get(path);
    if (to !== null || !theirs || theirs === base) continue;
    const move = await findMove(blobs, path, base, added);
    const merged = move && (await reconcile(blobs, { base, ours: move[1], theirs }, "skill"));
    if (move && typeof merged === "string")
      followed.set(path, { path, from: theirs, to }).set(move[0], { path: move[0], from: null, to: merged });
  }
  return [...followed.values()];
}

/** Two rules added side by side are a conflict to a merge. For a commit, both are kept: its pull request shows them. */
async function keepBothRules(
  { blobs }: Team,
  { from, to }: Edit,
  theirs: string | null,
): Promise<string | typeof CONFLICT> {
  if (!from || !to || !theirs || !(await blobs.has(from))) return CONFLICT;
  const [file, teams] = [decode(await blobs.get(to)), await blobs.get(theirs)];
  const [base, other] = [await readText(blobs, from), decode(teams).text];
  const text = undoEdit(other, base, file.text);
  if (text === null || !keepsWhatWasAdded(base, [file.text, other], text)) return CONFLICT;
  return blobs.put(file.encode(text, teams));
}

import { z } from "zod";
import { InputError } from "#core/base";
import { publishCorrections } from "#core/memory";
import { chosenCandidate, currentName, getSkillState, getTrial, rollbacks } from "#core/records";
import { getDocument, pointers, putDocument } from "#core/store";
import type { Team } from "#core/teams";
import { decode } from "#core/text";
import { reportTrial, TrialReport } from "#core/trials";
import { showsEdit, startMergedWatches, undoEdit } from "#core/watch";
import { changedPaths, type Edit, MAX_FILES, nearestVersion, readText, type Skill, Workspace } from "#core/workspace";
import { applyEdits, manifestOf, mergeAll } from "./push.js";

export const KNOWN_COMMITS = 200;
const KEPT_OFFERS = 20;
const RECENT_ROLLBACKS = 100;

const CommitId = z.string().regex(/^[\da-f]{40,64}$/, "must be a commit's full id");

export const GitCommit = z.object({
  history: z.array(CommitId).min(1).max(KNOWN_COMMITS).describe("Its id, then its ancestors', newest first."),
  isLive: z.boolean().describe("It is on the branch that agents read, so the edits in it count as merged."),
  leftOut: z
    .array(z.string())
    .max(MAX_FILES)
    .optional()
    .describe("The team's files that the sender can't read or must not send. They are not deleted."),
});
export type GitCommit = z.infer<typeof GitCommit>;

const Step = z.object({
  action: z.enum(["promote", "revert"]),
  path: z.string(),
  hash: z.string(),
  trial: TrialReport,
});
export type Step = z.infer<typeof Step>;

export const Offer = z.object({
  steps: z.array(Step).describe("Each promotion and revert, oldest first, with the skill as it leaves it."),
  snapshot: z.string().describe("The team's files, with all of that and the rest."),
});
export type Offer = z.infer<typeof Offer>;

/** What a commit held, and the versions that were offered in place of its files. A later commit comes from one of them. */
const Seen = z.array(z.object({ path: z.string(), held: z.string().nullable(), offered: z.array(z.string()) }));
type Seen = z.infer<typeof Seen>;
const seenCommits = pointers("git-commit");

/**
 * Takes in what a commit changed since the last of its ancestors that was pushed. The merge base is kept here, because
 * a CI job starts from a new clone each time.
 */
export async function pushCommit(
  team: Team,
  { history, isLive, leftOut = [] }: GitCommit,
  files: readonly Edit[],
): Promise<{ conflicts: string[]; offer: Offer }> {
  const [id = ""] = history;
  const [known] = await seenCommits.getMany(team.records, history);
  const seen = new Map(
    (known ? await getDocument(team.blobs, Seen, known.value) : []).map((file) => [file.path, file]),
  );
  const held = manifestOf(files);
  const unread = new Set(leftOut.filter((path) => !held.has(path)));
  const edits: Edit[] = [];
  for (const file of files.filter(({ path, to }) => to !== seen.get(path)?.held))
    edits.push(known ? { ...file, from: await nearestBase(team, file.to, seen.get(file.path)) } : file);
  for (const { path, held: from } of seen.values())
    if (from !== null && !held.has(path) && !unread.has(path)) edits.push({ path, from, to: null });
  // The copies of files that are only read follow the live branch, whatever was seen before.
  const before = await Workspace.current(team);
  const isReadOnly = (path: string): boolean => before.kindOf(path) === "read-only";
  const own = edits.filter(({ path }) => !isReadOnly(path));
  const copies = changedPaths(before.files, held).filter((path) => isLive && isReadOnly(path) && !unread.has(path));
  if (!isLive) await refuseUnmerged(team, own);
  const { conflicts } = await applyEdits(
    team,
    [...own, ...copies.map((path) => ({ path, to: held.get(path) ?? null }))],
    true,
  );

  await publishCorrections(team);
  const workspace = await Workspace.current(team);
  const steps: Step[] = [];
  for (const skill of workspace.skills) {
    const hash = held.get(skill.path);
    if (hash === undefined) continue;
    if (isLive) await startMergedWatches(team, workspace, { ...skill, hash });
    if (hash !== skill.hash) steps.push(...(await stepsFrom(team, workspace, skill, hash)));
  }
  const differing = new Set(changedPaths(held, workspace.files));
  const record: Seen = [...new Set([...held.keys(), ...differing])].map((path) => {
    const [own, was] = [held.get(path) ?? null, seen.get(path)];
    if (was && unread.has(path)) return was;
    const now = [
      ...steps.flatMap((step) => (step.path === path ? step.hash : [])),
      workspace.files.get(path) ?? [],
    ].flat();
    const offered = differing.has(path) ? [...new Set([...(was?.held === own ? was.offered : []), ...now])] : [];
    return { path, held: own, offered: offered.slice(-KEPT_OFFERS) };
  });
  await team.records.transact([seenCommits.overwrite(id, await putDocument(team.blobs, record))]);
  const at = ({ action, trial }: Step): string => (action === "revert" ? trial.revert?.at : trial.promotedAt) ?? "";
  return {
    conflicts,
    offer: { steps: steps.sort((a, b) => at(a).localeCompare(at(b))), snapshot: workspace.snapshot },
  };
}

/** They would reach the team unreviewed, and then be offered back to the live branch as Darwin's. */
async function refuseUnmerged(team: Team, edits: readonly Edit[]): Promise<void> {
  const workspace = await Workspace.current(team);
  const [path] = changedPaths(workspace.files, (await mergeAll(team, workspace, edits, true)).merged);
  if (path !== undefined)
    throw new InputError(
      `This commit changes ${path}, and is not on the branch that agents read, so nothing was pushed. Merge or push it first, or name that branch with --branch.`,
    );
}

/** Whether an offer was merged shows only in the text: the version that it differs least from is the one it came from. */
async function nearestBase(
  { blobs }: Team,
  hash: string | null,
  seen: Seen[number] | undefined,
): Promise<string | null> {
  const { held = null, offered = [] } = seen ?? {};
  if (hash === null || offered.length === 0) return held;
  if (offered.includes(hash)) return hash;
  return (await nearestVersion(blobs, await readText(blobs, hash), [held ?? { text: "" }, ...offered]))?.hash ?? held;
}

/** Replays, on the commit's copy of a skill, the promotions that it lacks and the reverts of those that it has. */
async function stepsFrom(team: Team, workspace: Workspace, skill: Skill, hash: string): Promise<Step[]> {
  const { state } = await getSkillState(team.records, skill.name);
  const changes = state.promotions.map(({ trial, liveAt }) => ({
    action: "promote" as Step["action"],
    id: trial,
    at: liveAt,
  }));
  for (const { value } of await rollbacks.list(team.records, { descending: true, limit: RECENT_ROLLBACKS })) {
    if (value.trial !== null && (await currentName(team.records, workspace, value.skill ?? "")) === skill.name)
      changes.push({ action: "revert", id: value.trial, at: value.at });
  }
  const [file, goal] = [decode(await team.blobs.get(hash)), await workspace.text(skill.path)];
  const steps: Step[] = [];
  let { text } = file;
  for (const { action, id } of changes.sort((a, b) => a.at.localeCompare(b.at))) {
    const trial = (await getTrial(team.records, id)).value;
    const [before, after] = [
      await readText(team.blobs, trial.base),
      await readText(team.blobs, chosenCandidate(trial)?.content ?? trial.base),
    ];
    const isWanted = action === "promote";
    // A revert may have left protective lines in the team's text.
    const isPartial = !isWanted && trial.revert?.kept !== undefined;
    if ((!isPartial && showsEdit(before, after, goal) !== isWanted) || showsEdit(before, after, text) === isWanted)
      continue;
    const stays = (line: string): boolean => isPartial && goal.includes(line);
    const next = isWanted ? undoEdit(after, before, text) : undoEdit(before, after, text, stays);
    if (next === text) continue;
    // Where its lines can't be placed one edit at a time, the team's whole text does it.
    text = next ?? goal;
    steps.push({
      action,
      path: skill.path,
      hash: await team.blobs.put(file.encode(text, await team.blobs.get(skill.hash))),
      trial: await reportTrial(team, trial),
    });
  }
  return steps;
}

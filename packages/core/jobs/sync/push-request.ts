import pLimit from "p-limit";
import { z } from "zod";
import { ForbiddenError, FormatError, Hash, InputError, LimitError } from "#core/base";
import { type FileKind, isLog, kindOf, readSettings, SETTINGS_PATH, type Settings } from "#core/formats";
import { refuseNewerMarkers } from "#core/formats/log";
import { READS_AT_ONCE } from "#core/store";
import { hasRole, Role, type Team } from "#core/teams";
import { decode, shorten } from "#core/text";
import { startTrippedReverts } from "#core/trials";
import {
  checkFileCount,
  checkGrowth,
  checkTeamBytes,
  countUploads,
  Edit,
  MAX_FILES,
  MAX_PATH_DEPTH,
  MAX_PATH_LENGTH,
  maxBytesOf,
  namesIn,
  readText,
  sizeOf,
  storeUpload,
  toStoredCopy,
  Workspace,
} from "#core/workspace";
import { applyEdits, refuseTwins } from "./push.js";
import { GitCommit, Offer, pushCommit } from "./push-commit.js";

/** A push that is past either of these may take longer than a request can. */
const QUICK_EDITS = 50;
const QUICK_NEW_LOG_BYTES = 30_000;

/** Agents load these as instructions; and where case is ignored, the last is the rollback log. */
const NO_JOURNAL = /\/(?:agents|claude|gemini|skill|ecosystem)(?:\.\w+)?\.md$/i;

const Path = z
  .string()
  .max(MAX_PATH_LENGTH, `may be at most ${MAX_PATH_LENGTH} characters long`)
  .refine((path) => path.split("/").length <= MAX_PATH_DEPTH, `may be nested at most ${MAX_PATH_DEPTH} deep`)
  .refine((path) => !/\p{Cc}/u.test(path), "may not hold a control character");

const FileChange = z
  .strictObject({
    path: Path,
    hash: Hash.nullable().optional().describe("A file that has been uploaded, or null to delete."),
    text: z.string().optional().describe("The file itself, in place of hash."),
    from: Hash.nullable().optional().describe("The team's version that this was made from; null for a new file."),
    ancestors: z.array(Hash).max(20).optional().describe("Without from: the file's earlier versions, newest first."),
  })
  .refine(({ hash, text }) => (hash === undefined) !== (text === undefined), "must have either hash or text");
export type FileChange = z.infer<typeof FileChange>;

export const PushRequest = z.object({
  files: z.array(FileChange).max(MAX_FILES, `may list at most ${MAX_FILES} files`),
  commit: GitCommit.optional().describe("If given, files is all that this git commit holds, and it wins any conflict."),
});
export type PushRequest = z.infer<typeof PushRequest>;

export const Push = z.object({
  edits: z.array(Edit),
  commit: GitCommit.optional(),
  uploaded: z.object({ role: Role, bytes: z.int() }).optional(),
});
export type Push = z.infer<typeof Push>;

export const PushResult = z.object({
  conflicts: z.array(z.string()).describe("The files whose lines both sides changed."),
  refused: z.array(z.string()).describe("Purged files, and error logs in which an agent's key changed an entry."),
  offer: Offer.nullable().describe("For a commit: what the team has that it lacks."),
  warnings: z.array(z.string()).default([]).describe("What couldn't be read in the pushed files, by path and line."),
});
export type PushResult = z.infer<typeof PushResult>;

/** An agent adds to the logs that agents keep. All else shapes what agents do, or how they are judged. */
export function mayPush(role: Role, path: string, kind: FileKind | undefined, isDeletion: boolean): boolean {
  if (hasRole(role, "approver")) return true;
  return role === "agent" && !isDeletion && (kind === "errors" || (kind === "journal" && !NO_JOURNAL.test(path)));
}

/** Checks a whole push before any of it is applied, and redacts its logs. */
export async function checkPush(
  team: Team,
  role: Role,
  { files, commit }: PushRequest,
): Promise<{ push: Push; differing: string[]; isQuick: boolean }> {
  const workspace = await Workspace.current(team);
  const refused = files.find(({ path, hash }) => !mayPush(role, path, workspace.kindOf(path), hash === null));
  if (!hasRole(role, "approver") && (refused || commit)) {
    const what = refused ? shorten(refused.path, 100) : "a commit";
    throw new ForbiddenError(
      `It takes an approver's key to push ${what}. An agent's may push error logs and journals.`,
    );
  }
  if (new Set(files.map(({ path }) => path)).size < files.length) throw new InputError("files lists a path twice.");
  const kept = new Set(commit ? [] : workspace.files.keys());
  for (const { path, hash } of files) hash === null ? kept.delete(path) : kept.add(path);
  checkFileCount(kept.size);
  for (const path of kept) {
    const folder = namesIn(path).find((each) => each !== path && kept.has(each));
    if (folder) throw new InputError(`${folder} can't be both a file and the folder of ${path}.`);
  }
  refuseTwins(workspace.files, [...kept]);
  const settings = await settingsAfter(team, workspace, files);
  const bytes = await checkSizes(team, workspace, files, settings);
  let newLogBytes = 0;
  const edits = await pLimit(READS_AT_ONCE).map(files, async (file): Promise<Edit> => {
    const { path, hash, from, ancestors } = file;
    const current = workspace.files.get(path);
    if (hash === null || (hash !== undefined && hash === current)) return { path, to: hash, from, ancestors };
    const kind = kindOf(path, settings) ?? workspace.kindOf(path);
    if (kind === undefined) throw new InputError(`${path} is no part of a workspace, so nothing was pushed.`);
    if (!isLog(kind))
      return { path, to: hash ?? (await storeUpload(team, role, await contentOf(team, file))), from, ancestors };
    const content = await contentOf(team, file);
    const stored = toStoredCopy(content, kind, settings.encoding);
    const to = await (hash ? team.blobs.put(stored) : storeUpload(team, role, stored));
    await refuseNewerLog(team, path, to);
    const known = await sizeOf(team.blobs, from);
    newLogBytes += Math.max(0, content.length - known);
    return { path, to, from, ancestors, mayOnlyAdd: kind === "errors" && !hasRole(role, "approver") };
  });
  const differing = edits.filter(({ path, to }) => to !== (workspace.files.get(path) ?? null)).map(({ path }) => path);
  return {
    push: { edits, commit, uploaded: { role, bytes } },
    differing,
    isQuick: differing.length <= QUICK_EDITS && newLogBytes <= QUICK_NEW_LOG_BYTES,
  };
}

export async function finishPush(given: Team, { edits, commit, uploaded }: Push): Promise<PushResult> {
  const warnings = new Set<string>();
  function warn(message: string): void {
    given.progress.warn(message);
    // The service's other warnings are for its operator.
    if (edits.some(({ path }) => message.startsWith(`${path}:`))) warnings.add(message);
  }
  const team: Team = { ...given, progress: { update: (...news) => given.progress.update(...news), warn } };
  const result = commit
    ? { ...(await pushCommit(team, commit, edits)), refused: [] }
    : { ...(await applyEdits(team, edits)), offer: null };
  if (uploaded) await countUploads(given, uploaded.role, -uploaded.bytes);
  await startTrippedReverts(given);
  return { ...result, warnings: [...warnings] };
}

/** Refuses a push that is too large, before the slow work of redacting and merging. Gives the bytes that it brings. */
async function checkSizes(
  team: Team,
  workspace: Workspace,
  files: readonly FileChange[],
  settings: Settings,
): Promise<number> {
  let [brought, replaced] = [0, 0];
  const changed = files.filter(({ path, hash }) => hash === undefined || hash !== workspace.files.get(path));
  await pLimit(READS_AT_ONCE).map(changed, async (file) => {
    const { path, hash } = file;
    checkTeamBytes(brought);
    const size = hash === null ? 0 : (await contentOf(team, file)).length;
    const old = await sizeOf(team.blobs, workspace.files.get(path));
    const limit = maxBytesOf(kindOf(path, settings) ?? workspace.kindOf(path));
    if (size > limit) throw new LimitError(`${path} is over the limit of ${limit / 1e6} MB for such a file.`);
    [brought, replaced] = [brought + size, replaced + old];
  });
  await checkGrowth(team, workspace, brought - replaced);
  return brought;
}

async function contentOf({ blobs }: Team, { path, hash, text = "" }: FileChange): Promise<Uint8Array> {
  if (!hash) return Buffer.from(text);
  if (!(await blobs.has(hash))) throw new InputError(`${path}: upload ${hash} before you push it.`);
  return blobs.get(hash);
}

/** New settings may name the logs that come with them. */
async function settingsAfter(team: Team, workspace: Workspace, files: readonly FileChange[]): Promise<Settings> {
  const file = files.find(({ path, hash }) => path === SETTINGS_PATH && hash !== null);
  if (file === undefined || file.hash === workspace.files.get(SETTINGS_PATH)) return workspace.settings;
  // Broken settings would stop every job for the whole team, so they are refused.
  return readSettings(decode(await contentOf(team, file)).text).settings;
}

/** A log that a later release has written to is the sender's mistake here, not damage to the store. */
async function refuseNewerLog(team: Team, path: string, hash: string): Promise<void> {
  try {
    refuseNewerMarkers(await readText(team.blobs, hash), path);
  } catch (error) {
    throw error instanceof FormatError ? new InputError(error.message) : error;
  }
}

import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { z } from "zod";
import { describeProblems, InputError, sha256 } from "#core/base";
import { type GivenChat, type IdentifiedChat, type Keeping, storeChats, updateChat } from "#core/memory";
import { type Chat, ChatIds, chats, unreadTurns } from "#core/records";
import { Table } from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";
import type { Trace } from "#core/traces";
import { readTranscriptFile, stampOf } from "./transcripts/index.js";
import type { WorkingCopy } from "./working-copy/working-copy.js";

/** One transaction, and one wait for the disk, serves this many. */
const STORED_AT_ONCE = 16;

/** By the hash of its path, each file as it was when it was read. */
const transcripts = new Table("transcript", z.object({ stamp: z.string(), chat: z.string() }));

export interface TakenIn {
  /** The chats in the files, read now or before. */
  ids: Set<string>;
  /** How many files were new or had changed. */
  changed: number;
  /** Why each of the others can't be read. */
  skipped: InputError[];
}

/**
 * Stores the chats in these files. A file that has not changed is not opened, unless a model is to read it and its
 * trace was not kept.
 */
export async function takeInChats(
  { team, root }: WorkingCopy,
  paths: readonly string[],
  keeping: Keeping,
  isForModel: boolean,
): Promise<TakenIn> {
  const marks = new Map((await transcripts.list(team.records)).map(({ id, value }) => [id, value]));
  const lost = isForModel ? await unreadWithoutTrace(team) : new Set();
  const result: TakenIn = { ids: new Set(), changed: 0, skipped: [] };
  const ids = new ChatIds(team.records);
  let batch: IdentifiedChat[] = [];
  let storing = Promise.resolve();
  // The next files are read while the disk takes the last.
  const store = async (): Promise<void> => {
    await storing;
    storing = keep(team, batch, keeping);
    storing.catch(() => {});
    batch = [];
  };
  try {
    for (const [index, path] of [...new Set(paths)].entries()) {
      stopIfInterrupted(team);
      try {
        const [stamp, known] = [await stampOf(path), marks.get(sha256(path))];
        const isKnown = known?.stamp === stamp && !lost.has(known.chat);
        const given = isKnown ? undefined : await givenIn(team, path, root);
        const { id: chat, writes } = given
          ? await ids.of(given.trace, given.madeAt)
          : { id: known?.chat ?? "", writes: [] };
        if (given)
          batch.push({ ...given, id: chat, writes: [...writes, transcripts.overwrite(sha256(path), { stamp, chat })] });
        result.ids.add(chat);
        result.changed += Number(!isKnown);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        result.skipped.push(error);
      }
      if (batch.length === STORED_AT_ONCE) await store();
      team.progress.update("Reading transcripts", index + 1, paths.length);
    }
    await store();
  } finally {
    await storing;
  }
  return result;
}

/** For a caller that has just read the file. */
export async function takeInChat(team: Team, path: string, trace: Trace, keeping: Keeping): Promise<void> {
  const given = await asGiven(path, trace);
  await keep(team, [{ ...given, ...(await new ChatIds(team.records).of(trace, given.madeAt)) }], keeping);
}

/** Destroys every stored trace. What the checks found in them stays. */
export async function dropTraces(team: Team): Promise<void> {
  for (const { id, value } of await chats.list(team.records)) {
    if (value.trace === null) continue;
    await destroy(team, value.trace);
    await updateChat(team, id, (chat): Chat => ({ ...chat, trace: null }));
  }
}

/** A chat is stored again after each turn, so its last copy goes at once, and doesn't wait for pruning. */
async function keep(team: Team, given: readonly IdentifiedChat[], keeping: Keeping): Promise<void> {
  for (const hash of await storeChats(team, given, keeping)) await destroy(team, hash);
}

async function destroy({ blobs }: Team, hash: string): Promise<void> {
  await blobs.setAside(hash);
  await blobs.destroySetAside(hash);
}

async function givenIn({ progress }: Team, path: string, root: string): Promise<GivenChat> {
  const { trace, warnings } = await readTranscriptFile(path, root);
  if (warnings.length > 0) progress.warn(describeProblems(path, warnings));
  return asGiven(path, trace);
}

async function asGiven(path: string, trace: Trace): Promise<GivenChat> {
  // Two folders may each have a chat.json.
  const name = `${basename(path)} (${sha256(path).slice(0, 6)})`;
  return { trace, name, madeAt: (await stat(path)).mtime.toISOString() };
}

async function unreadWithoutTrace({ records, blobs }: Team): Promise<Set<string>> {
  const all = await chats.values(records);
  const unread = unreadTurns(all, new Set(all.map(({ id }) => id)));
  const lost = new Set<string>();
  for (const { id, trace } of all) if (unread.has(id) && (trace === null || !(await blobs.has(trace)))) lost.add(id);
  return lost;
}

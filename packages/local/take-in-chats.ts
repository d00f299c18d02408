import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { z } from "zod";
import type { Assertion } from "#core/checks/assertions";
import { describeProblems, InputError } from "#core/errors";
import { sha256 } from "#core/hash";
import { chatId, type GivenChat, storeChats, updateChat } from "#core/memory/chats";
import type { RecordWrite } from "#core/ports";
import { type Chat, chats, unreadTurns } from "#core/records/chat";
import { Table } from "#core/store/table";
import { stopIfInterrupted, type Team } from "#core/teams/team";
import type { Trace } from "#core/traces/trace";
import { readTranscriptFile, stampOf } from "./transcripts/index.js";
import type { WorkingCopy } from "./working-copy/working-copy.js";

/** One transaction, and one wait for the disk, serves this many. */
const STORED_AT_ONCE = 16;

/** By the hash of its path, each file as it was when it was read. */
const transcripts = new Table("transcript", z.object({ stamp: z.string(), chat: z.string() }));

export interface Keeping {
  checks: readonly Assertion[];
  keepsTraces: boolean;
}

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
  let batch: { given: GivenChat; mark: RecordWrite }[] = [];
  let storing = Promise.resolve();
  // The next files are read while the disk takes the last.
  const store = async (): Promise<void> => {
    await storing;
    storing = keep(
      team,
      batch.map(({ given }) => given),
      { ...keeping, also: batch.map(({ mark }) => mark) },
    );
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
        const chat = given ? chatId(given) : (known?.chat ?? "");
        if (given) batch.push({ given, mark: transcripts.overwrite(sha256(path), { stamp, chat }) });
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
  await keep(team, [await asGiven(path, trace)], keeping);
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
async function keep(team: Team, given: readonly GivenChat[], how: Parameters<typeof storeChats>[2]): Promise<void> {
  for (const hash of await storeChats(team, given, how)) await destroy(team, hash);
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
  const all = (await chats.list(records)).map(({ value }) => value);
  const unread = unreadTurns(all, new Set(all.map(({ id }) => id)));
  const lost = new Set<string>();
  for (const { id, trace } of all) if (unread.has(id) && (trace === null || !(await blobs.has(trace)))) lost.add(id);
  return lost;
}

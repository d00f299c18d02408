import pLimit from "p-limit";
import { type Assertion, failuresIn, meaningOf, scoreTrace } from "../checks/assertions.js";
import { InputError } from "../errors.js";
import { contentId } from "../hash.js";
import type { RecordWrite } from "../ports.js";
import { type Chat, chats, type Failure, stepKey, traceOfChat } from "../records/chat.js";
import { proposals } from "../records/proposal.js";
import { putDocument } from "../store/format.js";
import { READS_AT_ONCE, retryOnConflict } from "../store/table.js";
import { stopIfInterrupted, type Team } from "../teams/team.js";
import { scrub } from "../text/personal.js";
import { oneLine } from "../text/wording.js";
import { toKeep } from "../traces/keep.js";
import { type Trace, typedIn } from "../traces/trace.js";
import { type Skill, Workspace } from "../workspace/workspace.js";
import { noteReader } from "./readers.js";

/** These keep a chat's record well under the limit on one. */
const KEPT = { turns: 3000, failures: 2000 };

export interface GivenChat {
  /** Redacted and bounded. */
  trace: Trace;
  /** What tells it from other chats, if it names no session. */
  name: string;
  /** Stands in for the time of steps that have none. */
  madeAt: string;
}

export function checkKey(check: Assertion): string {
  return contentId("k", meaningOf(check));
}

/** The assertions of a checklist that code decides. A checklist that is broken has none, and holds nothing else up. */
export async function checksIn({ progress }: Team, workspace: Workspace, skill: Skill): Promise<Assertion[]> {
  try {
    return (await workspace.assertions(skill)).filter(({ type }) => type !== null);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    progress.warn(`${error.message}\nIts checks are left out until that is mended.`);
    return [];
  }
}

/** What every chat is scored on: the standing checklist, and the checks that wait for approval. */
export async function checksForChats(team: Team, workspace: Workspace): Promise<Assertion[]> {
  const waiting = (await proposals.list(team.records)).flatMap(({ value: { status, check } }) =>
    status === "waiting" && check ? check : [],
  );
  return [...(await checksIn(team, workspace, workspace.standing)), ...waiting];
}

export function chatId({ trace: { client, session, steps }, name }: GivenChat): string {
  const start = steps.find(({ at }) => at !== null)?.at?.replace(/\D/g, "") ?? "";
  return contentId(start.slice(0, 14) || "0", client, session ?? name);
}

/**
 * Stores and scores chats, each in place of an earlier copy of itself, in one transaction with `also`. Gives the blobs
 * of the copies that it replaced.
 */
export async function storeChats(
  team: Team,
  given: readonly GivenChat[],
  { checks, keepsTraces, also = [] }: { checks: readonly Assertion[]; keepsTraces: boolean; also?: RecordWrite[] },
): Promise<string[]> {
  const byId = new Map(given.map((each) => [chatId(each), each]));
  const fresh = await pLimit(READS_AT_ONCE).map([...byId], async ([id, { trace, name, madeAt }]) => {
    const times = trace.steps.flatMap(({ at }) => at ?? []).sort();
    const chat = { id, startedAt: times[0] ?? madeAt, endedAt: times.at(-1) ?? madeAt };
    return {
      ...chat,
      client: trace.client,
      name: trace.session ?? name,
      storedAt: team.clock.now(),
      turns: trace.steps.flatMap((step, index) => (typedIn(step) ? stepKey(id, trace, index) : [])).slice(-KEPT.turns),
      failures: failuresOf(chat, trace, checks),
      trace: keepsTraces ? await putDocument(team.blobs, trace) : null,
    };
  });
  for (const client of new Set(fresh.flatMap((each) => each.client ?? []))) await noteReader(team, client);
  return retryOnConflict(async () => {
    const rows = new Map((await chats.getMany(team.records, [...byId.keys()])).map((row) => [row.id, row]));
    const writes: RecordWrite[] = [];
    const replaced: string[] = [];
    for (const chat of fresh) {
      const row = rows.get(chat.id);
      const { read = [], sharedUntil = null, trace = null, endedAt = "" } = row?.value ?? {};
      // An older copy of the transcript, as in a backup, takes nothing away.
      const isOlder = chat.endedAt < endedAt;
      const loser = isOlder ? chat.trace : trace;
      if (loser !== null && trace !== chat.trace) replaced.push(loser);
      if (!isOlder) writes.push(chats.put(chat.id, { ...chat, read, sharedUntil }, row));
    }
    if (writes.length + also.length > 0) await team.records.transact([...writes, ...also]);
    return replaced;
  });
}

/** Redacts and bounds a chat that comes from outside, then stores and scores it. */
export async function receiveChat(team: Team, { trace, name, madeAt }: GivenChat): Promise<string> {
  const given = { trace: toKeep(trace), name: oneLine(scrub(name)), madeAt };
  const checks = await checksForChats(team, await Workspace.current(team));
  await storeChats(team, [given], { checks, keepsTraces: true });
  return chatId(given);
}

/** The chat with a result for each check. One whose trace is gone stays as it is. */
export async function withResults(team: Team, chat: Chat, checks: readonly Assertion[]): Promise<Chat> {
  const missing = checks.filter((check) => !Object.hasOwn(chat.failures, checkKey(check)));
  const trace = missing.length > 0 ? await traceOfChat(team.blobs, chat) : undefined;
  return trace ? { ...chat, failures: { ...chat.failures, ...failuresOf(chat, trace, missing) } } : chat;
}

/** Runs the checks that are new over the stored traces, and keeps the results. */
export async function scoreChats(team: Team, checks: readonly Assertion[]): Promise<void> {
  const keys = checks.map(checkKey);
  const behind = (await chats.list(team.records)).filter(
    ({ value }) => value.trace !== null && keys.some((key) => !Object.hasOwn(value.failures, key)),
  );
  for (const [index, { id }] of behind.entries()) {
    stopIfInterrupted(team);
    await updateChat(team, id, (chat) => withResults(team, chat, checks));
    team.progress.update("Running the checks over past chats", index + 1, behind.length);
  }
}

export function updateChat(
  { records }: Team,
  id: string,
  change: (chat: Chat) => Chat | Promise<Chat>,
  also: readonly RecordWrite[] = [],
): Promise<void> {
  return retryOnConflict(async () => {
    const row = await chats.get(records, id);
    if (row) await records.transact([chats.put(id, await change(row.value), row), ...also]);
  });
}

function failuresOf(
  { id, endedAt }: Pick<Chat, "id" | "endedAt">,
  trace: Trace,
  checks: readonly Assertion[],
): Chat["failures"] {
  const most = Math.ceil(KEPT.failures / checks.length);
  return Object.fromEntries(
    checks.map((check) => {
      const failures = failuresIn(check, trace).map(
        ({ step, text }): Failure => ({ key: stepKey(id, trace, step, text), at: trace.steps[step]?.at ?? endedAt }),
      );
      const isUndecided = failures.length === 0 && scoreTrace([check], trace)[0]?.result === "error";
      return [checkKey(check), isUndecided ? null : failures.slice(-most)];
    }),
  );
}

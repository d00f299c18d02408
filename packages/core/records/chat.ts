import { z } from "zod";
import { type Blobs, contentId } from "#core/base";
import { getDocument, Table } from "#core/store";
import { Trace } from "#core/traces";

/** Where a check fired. It holds none of the chat's words. */
export const Failure = z.object({
  key: z.string(),
  at: z.string(),
  step: z.int().optional(),
  /** The call was tried, and never ran. */
  refused: z.literal(true).optional(),
});
export type Failure = z.infer<typeof Failure>;

/** What is known of one conversation with an agent. It outlives its trace, if that is not kept. */
export const Chat = z.object({
  id: z.string(),
  client: z.string().nullable(),
  name: z.string().describe("Its session, or else its file's name."),
  startedAt: z.string(),
  endedAt: z.string(),
  storedAt: z.string(),
  /** How many steps it had at each time that it was seen. Only a chat with no times of its own keeps more than the last. */
  copies: z.array(z.object({ steps: z.int(), at: z.string() })),
  trace: z.string().nullable().describe("The blob that holds it."),
  /** The keys of the person's turns, and of those that a model has read. */
  turns: z.array(z.string()),
  read: z.array(z.string()),
  /** By `checkKey`. Null where the chat shows nothing that the check could decide on. */
  failures: z.record(z.string(), z.array(Failure).nullable()),
  /** When the last step was that the team's server has been sent. */
  sharedUntil: z.string().nullable(),
});
export type Chat = z.infer<typeof Chat>;

/** Their ids sort by when they began. */
export const chats = new Table("chat", Chat);

/** The same for a step that a resumed chat repeats, so that it counts once. */
export function stepKey(chat: string, trace: Trace, index: number, words = trace.steps[index]?.text): string {
  return contentId("s", trace.steps[index]?.at ?? [chat, index], words);
}

/** A step with no time is from when it was first seen. */
export function timeOfStep({ copies, endedAt }: Pick<Chat, "copies" | "endedAt">, trace: Trace, index: number): string {
  return trace.steps[index]?.at ?? copies.find(({ steps }) => index < steps)?.at ?? endedAt;
}

/** Undefined if it was not kept. */
export async function traceOfChat(blobs: Blobs, { trace }: Chat): Promise<Trace | undefined> {
  return trace !== null && (await blobs.has(trace)) ? getDocument(blobs, Trace, trace) : undefined;
}

/** For the `wanted` chats, the person's turns that no model has read. Of those that share a turn, the first has it. */
export function unreadTurns(all: readonly Chat[], wanted: ReadonlySet<string>): Map<string, Set<string>> {
  const taken = new Set(all.flatMap(({ read }) => read));
  const unread = new Map<string, Set<string>>();
  for (const { id, turns } of all.filter((chat) => wanted.has(chat.id))) {
    const own = turns.filter((key) => !taken.has(key));
    for (const key of own) taken.add(key);
    if (own.length > 0) unread.set(id, new Set(own));
  }
  return unread;
}

import { z } from "zod";
import { type Chat, chats, guardId, guardStops, RecordedStop } from "#core/records";
import type { Team } from "#core/teams";

/** How many stops one page may look through for those of one guard. */
const SEARCHED = 1000;

export const WHAT_A_GUARD_DID: Readonly<Record<RecordedStop["outcome"], string>> = {
  blocked: "Stopped",
  asked: "Put to a person",
  allowed: "Let pass by a person",
  "sent-back": "Sent back",
  "gave-up": "Got through",
};

export const StopReport = RecordedStop.omit({ call: true }).extend({
  id: z.string(),
  label: z.string().describe("Its outcome, in words."),
  trace: z.string().nullable().describe("The id of its chat, if that is stored."),
});
export type StopReport = z.infer<typeof StopReport>;

/** Newest first, with where to go on from. */
export async function findStops(
  { records }: Team,
  { guard, limit, cursor }: { guard?: string | undefined; limit: number; cursor?: string | undefined },
): Promise<{ items: StopReport[]; position: string | undefined }> {
  const { rows, hasMore } = await guardStops.page(records, {
    descending: true,
    cursor,
    limit: guard ? SEARCHED : limit,
  });
  const own = rows.filter(({ value }) => !guard || guardId(value.checklist, value.guard) === guard);
  const page = own.slice(0, limit);
  const stored = page.some(({ value }) => value.session !== null) ? await chats.values(records) : [];
  return {
    items: page.map(({ id, value }) => ({
      ...value,
      id,
      label: WHAT_A_GUARD_DID[value.outcome],
      trace: chatOf(value, stored)?.id ?? null,
    })),
    position: (own.length > limit ? page.at(-1) : hasMore ? rows.at(-1) : undefined)?.id,
  };
}

/** A session that was resumed may be stored as several chats. */
function chatOf({ session, at }: RecordedStop, stored: readonly Chat[]): Chat | undefined {
  const own = stored.filter(({ name, trace }) => name === session && trace !== null);
  return own.findLast(({ startedAt }) => startedAt <= at) ?? own[0];
}

import { z } from "zod";
import { addDays, contentId, dayOf } from "#core/base";
import { MAX_TRANSACTION_WRITES, type Row, Table } from "#core/store";
import type { Team } from "#core/teams";

/** What one session of an application was given of one skill. */
export const Served = z.object({
  version: z.string(),
  /** The trials whose edits are in that version. */
  edits: z.array(z.string()),
  /** The skill's `recalls` when the session got it. */
  recalls: z.int(),
  /** Set for a session that began while a canary ran, with the kinds of score that it has been counted for. */
  canary: z
    .object({
      id: z.string(),
      since: z.string(),
      isCandidate: z.boolean(),
      feedback: z.boolean(),
      checks: z.boolean(),
    })
    .nullable(),
});
export type Served = z.infer<typeof Served>;

/** Ids begin with the day of the last request, so sessions that have ended are at the front. */
export const served = new Table("served", Served);

export function servedId(time: string, skill: string, sessionKey: string): string {
  return `${dayOf(time, "UTC")}#${contentId("s", skill, sessionKey)}`;
}

/** A session has ended once a whole day, by UTC, has passed with no request. */
export async function findServed(
  { records, clock }: Team,
  skill: string,
  sessionKey: string,
): Promise<Row<Served> | undefined> {
  const now = clock.now();
  const on = (time: string): Promise<Row<Served> | undefined> => served.get(records, servedId(time, skill, sessionKey));
  return (await on(now)) ?? on(addDays(now, -1));
}

export async function dropEndedSessions({ records, clock, signal }: Team): Promise<void> {
  const cursor = dayOf(addDays(clock.now(), -1), "UTC");
  while (!signal.aborted) {
    const ended = await served.list(records, { descending: true, cursor, limit: MAX_TRANSACTION_WRITES });
    if (ended.length === 0) return;
    await records.transact(ended.map(({ id }) => served.remove(id)));
  }
}

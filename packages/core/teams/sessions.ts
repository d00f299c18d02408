import { randomUUID } from "node:crypto";
import { z } from "zod";
import { addDays, contentId } from "#core/base";
import { retryOnConflict, Table } from "#core/store";
import type { Team } from "./team.js";

export const SESSION_DAYS = 7;
/** One more sign-in ends the oldest, so no key can fill the store. */
const SESSIONS_PER_KEY = 200;

/** Oldest first. */
const Sessions = z.array(z.object({ id: z.string(), until: z.string() }));
type Sessions = z.infer<typeof Sessions>;

/** One record for each key that has signed in to the dashboard. */
const sessions = new Table("session", Sessions);

export interface Session {
  id: string;
  apiKey: string;
}

export async function startSession(team: Team, apiKey: string): Promise<Session> {
  const started = { id: randomUUID(), until: addDays(team.clock.now(), SESSION_DAYS) };
  await changeSessions(team, apiKey, (open) => [...open, started].slice(-SESSIONS_PER_KEY));
  return { id: started.id, apiKey };
}

export function endSession(team: Team, { id, apiKey }: Session): Promise<void> {
  return changeSessions(team, apiKey, (open) => open.filter((session) => session.id !== id));
}

/** Whether its key still works is checked separately, on every request. */
export async function isSessionOpen({ records, clock }: Team, { id, apiKey }: Session): Promise<boolean> {
  const row = await sessions.get(records, recordId(apiKey));
  return row?.value.some((session) => session.id === id && clock.now() < session.until) ?? false;
}

function changeSessions({ records, clock }: Team, apiKey: string, change: (open: Sessions) => Sessions): Promise<void> {
  return retryOnConflict(async () => {
    const row = await sessions.get(records, recordId(apiKey));
    const open = change(row?.value.filter(({ until }) => clock.now() < until) ?? []);
    if (open.length > 0) await records.transact([sessions.put(recordId(apiKey), open, row)]);
    else if (row) await records.transact([sessions.delete(row)]);
  });
}

function recordId(apiKey: string): string {
  return contentId("k", apiKey);
}

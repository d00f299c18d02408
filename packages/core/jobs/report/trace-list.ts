import { z } from "zod";
import { type AppTrace, latestAppTraces, listAppTraces, tracesOfSession } from "#core/applications/traces";
import { Chat, chats, currentName } from "#core/records";
import type { Team } from "#core/teams";
import { sessionKeyOf } from "#core/traces/otlp";
import { Workspace } from "#core/workspace";

export const ListedTrace = Chat.pick({ id: true, client: true, name: true, startedAt: true, endedAt: true }).extend({
  kind: z.enum(["chat", "application", "output"]).describe("An output is in no list of traces, but opens as one."),
  session: z.string().nullable(),
  skill: z.string().nullable().describe("Null for a chat, and for a trace whose prompt is no skill's."),
  version: z.string().nullable().describe("The SHA-256 of the SKILL.md that it was made with, where that is known."),
});
export type ListedTrace = z.infer<typeof ListedTrace>;

/** A place in the list. It has no item where that is held, gone, or another skill's. */
interface Place {
  key: string;
  item: ListedTrace | undefined;
}

/** Chats and applications' traces that come before the cursor, newest first. There may be more than `limit`. */
export async function findTraces(
  team: Team,
  { skill, session }: { skill?: string | undefined; session?: string | undefined },
  limit: number,
  cursor: string | undefined,
): Promise<Place[]> {
  const name = skill === undefined ? null : await currentName(team.records, await Workspace.current(team), skill);
  const range = { descending: true, cursor, ...(session === undefined && { limit }) };
  const shared = name === null ? await chats.values(team.records, range) : [];
  return [
    ...shared
      .filter((chat) => session === undefined || chat.name === session)
      .map((chat) => ({ key: chat.id, item: listedChat(chat) })),
    ...(await ofApplications(team, name, session, limit, cursor)),
  ].sort((a, b) => (a.key < b.key ? 1 : -1));
}

async function ofApplications(
  team: Team,
  skill: string | null,
  session: string | undefined,
  limit: number,
  cursor: string | undefined,
): Promise<Place[]> {
  if (skill === null && session === undefined)
    return (await listAppTraces(team, limit, cursor)).map(({ key, trace }) => ({
      key,
      item: trace && listedApp(trace),
    }));
  const traces = await (session === undefined
    ? latestAppTraces(team, skill, limit, cursor)
    : tracesOfSession(team, sessionKeyOf(session), limit, cursor));
  return traces.map((trace) => ({
    key: trace.key,
    item: skill === null || trace.skill === skill ? listedApp(trace) : undefined,
  }));
}

export function listedApp(trace: AppTrace): ListedTrace {
  return { ...trace, kind: "application", name: trace.session ?? trace.id };
}

export function listedChat(chat: Chat): ListedTrace {
  return { ...chat, kind: "chat", session: null, skill: null, version: null };
}

import { promptMatcher } from "#core/applications/prompts";
import { hash32, type Records } from "#core/base";
import { feedback } from "#core/records";
import { type Team, type TraceLimits, traceLimitsOf } from "#core/teams";
import { type Conversation, conversationOf } from "#core/traces/otlp";
import { Workspace } from "#core/workspace";
import { type AppTrace, bySession, bySkill, findShelved, skillPrefix } from "./app-trace.js";
import { traceParts, unpack } from "./parts.js";

export interface OpenedTrace {
  record: AppTrace;
  conversation: Conversation;
}

/** It works as soon as a span is stored, and for a trace that is held. */
export async function openAppTrace(team: Team, id: string): Promise<OpenedTrace | undefined> {
  const { record, conversation } = (await readTrace(team, id.toLowerCase(), await traceLimitsOf(team.records))) ?? {};
  return record && conversation && { record, conversation };
}

/** Gives a trace with its skill and version as they are now, which may be ahead of its take-in. */
export async function attributorFor(team: Team): Promise<(trace: Omit<ReadTrace, "shelved">) => Promise<AppTrace>> {
  const match = await promptMatcher(team, await Workspace.current(team));
  return async ({ record, conversation }) => {
    const { skill, version } = (conversation && (await match(conversation))) ?? record;
    return { ...record, skill, version };
  };
}

/** Undefined until it has been taken in. */
export async function findAppTrace(records: Records, id: string): Promise<AppTrace | undefined> {
  const stored = await traceParts.find(records, id);
  return stored && findShelved(records, stored.key);
}

export interface ReadTrace {
  /** As its spans and its feedback have it now. */
  record: AppTrace;
  /** As it was last taken in. */
  shelved: AppTrace | undefined;
  /** Undefined while no span shows a model's call. */
  conversation: Conversation | undefined;
}

export async function readTrace({ records }: Team, id: string, limits: TraceLimits): Promise<ReadTrace | undefined> {
  const stored = await traceParts.find(records, id);
  if (stored === undefined) return undefined;
  const { key, storedAt, bytes } = stored;
  const [shelved, rating] = await Promise.all([findShelved(records, key), feedback.get(records, id)]);
  const conversation = conversationOf(unpack(stored));
  const { trace, sessionKey = null, startedAt = storedAt, endedAt = storedAt } = conversation ?? {};
  const isSampled = shelved?.shelf === "sampled" || drawOf(sessionKey ?? id) < limits.sampling;
  const record: AppTrace = {
    id,
    key,
    client: trace?.client ?? null,
    session: trace?.session ?? null,
    sessionKey,
    startedAt,
    endedAt,
    storedAt,
    skill: shelved?.skill ?? null,
    version: shelved?.version ?? null,
    bytes,
    shelf: conversation && rating ? "rated" : conversation && isSampled ? "sampled" : "held",
  };
  return { record, shelved, conversation };
}

/** From 0 to under 1. It is salted, so that it says nothing of which side of a canary a session is on. */
function drawOf(key: string): number {
  return hash32(`sampling ${key}`) / 2 ** 32;
}

/** The latest to arrive first, of those that have been taken in. A null skill gives those of no skill. */
export function latestAppTraces(
  { records }: Team,
  skill: string | null,
  limit: number,
  before = "~",
): Promise<AppTrace[]> {
  const from = skillPrefix(skill);
  return bySkill.values(records, { from, cursor: from + before, descending: true, limit });
}

/** The same for one session, with those that are held. */
export function tracesOfSession(
  { records }: Team,
  sessionKey: string,
  limit: number,
  before = "~",
): Promise<AppTrace[]> {
  const from = `${sessionKey}#`;
  return bySession.values(records, { from, cursor: from + before, descending: true, limit });
}

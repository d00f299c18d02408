import { z } from "zod";
import {
  type AppTrace,
  attributorFor,
  latestAppTraces,
  listAppTraces,
  openAppTrace,
  tracesOfSession,
} from "#core/applications/traces";
import { NotFoundError } from "#core/base";
import { deleteTraces } from "#core/jobs/capture";
import { Confirmed, KeptRule, keepRule } from "#core/jobs/decide";
import { receiveChat } from "#core/memory";
import { Chat, chats, currentName, Feedback, feedback, traceOfChat } from "#core/records";
import { audit, type Team } from "#core/teams";
import { Trace } from "#core/traces";
import { sessionKeyOf } from "#core/traces/otlp";
import { Workspace } from "#core/workspace";
import { cursorAt, PageQuery, pageSchema } from "../http/paging.js";
import { MAX_QUERY_WORDS_LENGTH, MAX_UPLOAD_BYTES, route } from "../http/route.js";

const NewTrace = z.strictObject({
  trace: Trace.refine(
    ({ client, session, steps }) =>
      (client ?? "").length <= 100 &&
      (session ?? "").length <= 200 &&
      steps.every(({ at }) => at === null || z.iso.datetime().safeParse(at).success),
    "needs ISO times in UTC, a client of at most 100 characters and a session of at most 200",
  ),
  name: z.string().max(500).default("chat").describe("What to call it, if it names no session."),
  madeAt: z.iso.datetime().optional().describe("For steps that have no time."),
});

const Listed = Chat.pick({ id: true, client: true, name: true, startedAt: true, endedAt: true }).extend({
  kind: z.enum(["chat", "application"]),
  session: z.string().nullable(),
  skill: z.string().nullable().describe("Null for a chat, and for a trace whose prompt is no skill's."),
  version: z.string().nullable().describe("The SHA-256 of the SKILL.md that it was made with, where that is known."),
});
type Listed = z.infer<typeof Listed>;

export const addTrace = route({
  method: "POST",
  path: "/traces",
  summary: "Share a chat with the team, in place of an earlier copy of it. It is scored on the standing checklist.",
  access: "agent",
  maxBytes: MAX_UPLOAD_BYTES,
  isRepeatable: true,
  body: NewTrace,
  answer: z.object({ id: z.string() }),
  statuses: [201],
  handle: async ({ team, body }) => ({
    id: await receiveChat(team, { ...body, madeAt: body.madeAt ?? team.clock.now() }),
  }),
});

export const listTraces = route({
  method: "GET",
  path: "/traces",
  summary: "List chats and applications' traces, newest first",
  access: "read-only",
  query: PageQuery.extend({
    skill: z.string().max(100).optional().describe("Only applications' traces of this skill."),
    session: z
      .string()
      .max(MAX_QUERY_WORDS_LENGTH)
      .optional()
      .describe("Only those of this session, by the id that the application sent."),
  }),
  answer: pageSchema(Listed),
  async handle({ team, query: { limit, cursor, ...only } }) {
    const found = await (only.skill === undefined && only.session === undefined
      ? ofEveryKind(team, limit + 1, cursor)
      : ofApplications(team, only, limit + 1, cursor));
    const page = found.slice(0, limit);
    return {
      items: page.flatMap(({ item }) => item ?? []),
      cursor: cursorAt(found.length > limit ? page.at(-1)?.key : undefined),
    };
  },
});

interface Place {
  key: string;
  item: Listed | undefined;
}

async function ofEveryKind(team: Team, limit: number, cursor: string | undefined): Promise<Place[]> {
  const shared = await chats.values(team.records, { descending: true, limit, cursor });
  return [
    ...shared.map((chat) => ({ key: chat.id, item: listedChat(chat) })),
    ...(await listAppTraces(team, limit, cursor)).map(({ key, trace }) => ({ key, item: trace && listed(trace) })),
  ].sort((a, b) => (a.key < b.key ? 1 : -1));
}

async function ofApplications(
  team: Team,
  { skill, session }: { skill?: string | undefined; session?: string | undefined },
  limit: number,
  cursor: string | undefined,
): Promise<Place[]> {
  const name = skill === undefined ? null : await currentName(team.records, await Workspace.current(team), skill);
  const traces = await (session === undefined
    ? latestAppTraces(team, name, limit, cursor)
    : tracesOfSession(team, sessionKeyOf(session), limit, cursor));
  return traces.map((trace) => ({
    key: trace.key,
    item: name === null || trace.skill === name ? listed(trace) : undefined,
  }));
}

function listed(trace: AppTrace): Listed {
  return { ...trace, kind: "application", name: trace.session ?? trace.id };
}

function listedChat(chat: Chat): Listed {
  return { ...chat, kind: "chat", session: null, skill: null, version: null };
}

export const getTrace = route({
  method: "GET",
  path: "/traces/{id}",
  summary: "The steps of one chat, or of an application's trace by its id in hex",
  access: "read-only",
  answer: Listed.extend({
    steps: Trace.shape.steps,
    feedback: Feedback.pick({ score: true, comment: true, at: true }).nullable(),
  }),
  async handle({ team, param }) {
    const opened = await openAppTrace(team, param("id"));
    if (opened) {
      const record = await (await attributorFor(team))(opened);
      const rating = (await feedback.find(team.records, record.id)) ?? null;
      return { ...listed(record), steps: opened.conversation.trace.steps, feedback: rating };
    }
    const chat = await chats.find(team.records, param("id"));
    const trace = chat && (await traceOfChat(team.blobs, chat));
    if (!chat || !trace) throw new NotFoundError(`There is no trace ${param("id")}.`);
    const rating = (await feedback.find(team.records, chat.id)) ?? null;
    return { ...listedChat(chat), session: trace.session, steps: trace.steps, feedback: rating };
  },
});

const Deleted = z.object({ deleted: z.int() });

export const deleteTrace = route({
  method: "DELETE",
  path: "/traces/{id}",
  summary: "Delete an application's trace and its feedback, for good",
  access: "approver",
  answer: Deleted,
  async handle({ hosted, caller, param }) {
    const deleted = await deleteTraces(hosted, { id: param("id") }, caller.name);
    if (deleted === 0) throw new NotFoundError(`There is no application's trace ${param("id")}.`);
    return { deleted };
  },
});

export const deleteSessionTraces = route({
  method: "DELETE",
  path: "/traces",
  summary: "Delete the traces of one end user's session and their feedback, for good",
  access: "approver",
  query: z.object({ session: z.string().min(1).describe("Its id, as the application sent it.") }),
  answer: Deleted,
  handle: async ({ hosted, caller, query }) => ({ deleted: await deleteTraces(hosted, query, caller.name) }),
});

export const confirmRule = route({
  method: "POST",
  path: "/rules",
  summary: "Keep a rule that was proposed from a chat, with its check.",
  access: "approver",
  isRepeatable: true,
  body: Confirmed,
  answer: KeptRule,
  async handle({ team, caller: { name }, body }) {
    const kept = await keepRule(team, body, name);
    await audit(team, name, "approved", kept.rule.id);
    return kept;
  },
});

import { z } from "zod";
import { NotFoundError } from "#core/base";
import { Confirmed, KeptRule, keepRule } from "#core/jobs/decide";
import { receiveChat } from "#core/memory";
import { Chat, chats, traceOfChat } from "#core/records";
import { audit } from "#core/teams";
import { Trace } from "#core/traces";
import { newestFirst, PageQuery, pageSchema, valuesOf } from "../http/paging.js";
import { MAX_UPLOAD_BYTES, route } from "../http/route.js";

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

const Listed = Chat.pick({ id: true, client: true, name: true, startedAt: true, endedAt: true });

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
  summary: "List chats, latest to begin first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Listed),
  handle: ({ team, query }) => newestFirst(team.records, chats, query, valuesOf),
});

export const getTrace = route({
  method: "GET",
  path: "/traces/{id}",
  summary: "One chat's steps",
  access: "read-only",
  answer: Listed.extend({ steps: Trace.shape.steps }),
  async handle({ team, param }) {
    const chat = await chats.find(team.records, param("id"));
    const trace = chat && (await traceOfChat(team.blobs, chat));
    if (!chat || !trace) throw new NotFoundError(`There is no trace ${param("id")}.`);
    return { ...chat, steps: trace.steps };
  },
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

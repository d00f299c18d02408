import { z } from "zod";
import { NotFoundError } from "#core/base";
import { deleteTraces } from "#core/jobs/capture";
import { Confirmed, KeptRule, keepRule } from "#core/jobs/decide";
import { Findings, findTraces, ListedTrace, reportTrace, TraceReport, withFindings } from "#core/jobs/report";
import { receiveChat } from "#core/memory";
import { audit } from "#core/teams";
import { Trace } from "#core/traces";
import { CursorQuery, cursorAt, PageQuery, pageOf, pageSchema } from "../http/paging.js";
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
      .describe("Only those of this session, by the id that the application or the agent gave it."),
    findings: z.stringbool().default(false).describe("Add each one's `findings`, which takes longer."),
  }),
  answer: pageSchema(ListedTrace.extend({ findings: Findings.optional() })),
  async handle({ team, query: { limit, cursor, findings, ...only } }) {
    const found = await findTraces(team, only, limit + 1, cursor);
    const page = found.slice(0, limit);
    const items = page.flatMap(({ item }) => item ?? []);
    return {
      items: findings ? await withFindings(team, items) : items,
      cursor: cursorAt(found.length > limit ? page.at(-1)?.key : undefined),
    };
  },
});

export const getTrace = route({
  method: "GET",
  path: "/traces/{id}",
  summary: "The steps of a chat, an application's trace or a skill's output, with those that failed a check marked",
  access: "read-only",
  query: CursorQuery,
  answer: TraceReport.extend({
    cursor: z.string().nullable().default(null).describe("Null, unless the steps are too large for one answer."),
  }),
  async handle({ team, param, query }) {
    const report = await reportTrace(team, param("id"));
    const start = Number(query.cursor) || 0;
    const { items, cursor } = pageOf(report.steps.slice(start), false, (index) => String(start + index + 1));
    return { ...report, steps: items, cursor };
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

import { z } from "zod";
import {
  CorrectResult,
  correct,
  NewCorrection,
  NewRequest,
  RequestResult,
  recordRequest,
  screenSoon,
} from "#core/jobs/capture";
import { bootText, Reader, Reminder, remindersOf } from "#core/jobs/report";
import { askToForget, queueForgetting, reportForgetting, ToForget } from "#core/jobs/upkeep";
import { FoundRules, RuleSearch, RuleStates, searchCorrections, searchRules, withStates } from "#core/memory";
import { Correction, ForgetResult, Request, Rule, requests, rules } from "#core/records";
import { Workspace } from "#core/workspace";
import { cursorAt, newestFirst, PageQuery, pageOf, pageSchema, valuesOf } from "../http/paging.js";
import { idempotencyKeyOf, KEYED, MAX_QUERY_WORDS_LENGTH, route } from "../http/route.js";

export const addCorrection = route({
  method: "POST",
  path: "/corrections",
  summary: "Record a correction",
  access: "agent",
  ...KEYED,
  body: NewCorrection.loose(),
  answer: CorrectResult,
  handle(call) {
    const { hosted, team, caller, body, isLocal } = call;
    const keys = [idempotencyKeyOf(call) ?? []].flat();
    return correct(team, body, screenSoon(hosted), {
      sentBy: isLocal ? undefined : caller.name,
      keys,
      rejectsUnknownSkill: true,
      isLocal,
    });
  },
});

export const listCorrections = route({
  method: "GET",
  path: "/corrections",
  summary: "List corrections, newest first",
  access: "read-only",
  query: PageQuery.extend({
    query: z
      .string()
      .max(MAX_QUERY_WORDS_LENGTH)
      .optional()
      .describe("Only those that hold all these words. A page may then be short, or empty, and still have a cursor."),
  }),
  answer: pageSchema(Correction.omit({ consolidated: true, placed: true, arrival: true, requestKey: true })),
  async handle({ team, query }) {
    const { found, next } = await searchCorrections(team, query.query ?? "", query);
    const page = pageOf(
      found.map(({ correction }) => correction),
      false,
      (index) => found[index]?.position,
    );
    return { ...page, cursor: page.cursor ?? cursorAt(next) };
  },
});

export const addRequest = route({
  method: "POST",
  path: "/requests",
  summary: "Record what a person asked an agent for",
  access: "agent",
  ...KEYED,
  body: NewRequest.strict(),
  answer: RequestResult,
  handle: (call) => recordRequest(call.team, call.body, idempotencyKeyOf(call)),
});

export const listRequests = route({
  method: "GET",
  path: "/requests",
  summary: "List requests, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Request),
  handle: ({ team, query }) => newestFirst(team.records, requests, query, valuesOf),
});

export const listRules = route({
  method: "GET",
  path: "/rules",
  summary: "List rules, whatever their status",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(
    Rule.omit({
      alreadyCounted: true,
      contradicts: true,
      keptWith: true,
      wordings: true,
      askedAt: true,
      askedOf: true,
      topics: true,
    }).extend(RuleStates.shape),
  ),
  async handle({ team, query }) {
    const { rows, hasMore } = await rules.page(team.records, query);
    return pageOf(await withStates(await Workspace.current(team), valuesOf(rows)), hasMore, (index) => rows[index]?.id);
  },
});

export const findRules = route({
  method: "GET",
  path: "/rules/search",
  summary: "Search the rules that agents are told, best match first",
  access: "read-only",
  query: RuleSearch,
  answer: FoundRules,
  handle: ({ team, query }) => searchRules(team, query),
});

export const forget = route({
  method: "POST",
  path: "/forgotten",
  summary: "Forget a correction or rule, or purge a file, for good. Follow it until it is done.",
  access: "approver",
  isRepeatable: true,
  body: ToForget,
  answer: ForgetResult,
  statuses: [202],
  async handle({ hosted, team, caller, body }) {
    const id = await askToForget(team, body, caller.name, hosted.service.root !== undefined);
    await queueForgetting(hosted);
    return reportForgetting(team, id);
  },
});

export const getForgotten = route({
  method: "GET",
  path: "/forgotten/{id}",
  summary: "Whether something has been forgotten, and where it was",
  access: "read-only",
  answer: ForgetResult,
  handle: ({ team, param }) => reportForgetting(team, param("id")),
});

export const getBootText = route({
  method: "GET",
  path: "/boot",
  summary: "The corrections and rules for an agent to read before a task",
  access: "read-only",
  query: Reader,
  answer: z.string(),
  gives: "text/markdown; charset=utf-8",
  handle: ({ team, query }) => bootText(team, query),
});

export const listReminders = route({
  method: "GET",
  path: "/reminders",
  summary: "The rules to give an agent when it first touches certain paths or commands",
  access: "read-only",
  query: Reader.pick({ agent: true }),
  answer: z.object({ reminders: z.array(Reminder) }),
  handle: async ({ team, query }) => ({ reminders: await remindersOf(team, query.agent) }),
});

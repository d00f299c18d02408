import { z } from "zod";
import { FeedbackResult, latestRatings, NewFeedback, receiveFeedback } from "#core/applications/feedback";
import { Feedback, feedback } from "#core/records";
import { timeKey } from "#core/store";
import { Workspace } from "#core/workspace";
import { cursorAt, PageQuery, pageSchema, valuesOf } from "../http/paging.js";
import { route } from "../http/route.js";

/** With a full comment on each, a page still fits in an answer. */
const LARGEST_PAGE = 500;

export const addFeedback = route({
  method: "POST",
  path: "/feedback",
  summary: "Score a trace, in place of its earlier score. A comment is an end user's, whatever key sends it.",
  access: "agent",
  isRepeatable: true,
  body: NewFeedback.strict(),
  answer: FeedbackResult,
  statuses: [201],
  handle: ({ hosted, body }) => receiveFeedback(hosted, body),
});

export const listFeedback = route({
  method: "GET",
  path: "/feedback",
  summary: "List feedback, newest first. A page may be short, and still have a cursor.",
  access: "read-only",
  query: PageQuery.extend({ skill: z.string().optional() }),
  answer: pageSchema(Feedback.omit({ deliveries: true })),
  async handle({ team, query }) {
    const skill = query.skill ? (await Workspace.current(team)).skill(query.skill).name : null;
    const limit = Math.min(query.limit, LARGEST_PAGE);
    const listed = valuesOf(await latestRatings(team.records, skill, limit + 1, query.cursor));
    const ids = listed.slice(0, limit).map(({ trace }) => trace);
    const last = listed.length > limit ? listed[limit - 1] : undefined;
    return {
      items: await feedback.findMany(team.records, ids),
      cursor: cursorAt(last && timeKey(last.at, last.trace)),
    };
  },
});

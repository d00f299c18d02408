import {
  cancelResearch as cancel,
  NewResearch,
  openResearch,
  ResearchReport,
  ResearchSummary,
  reportResearch,
  startResearch as start,
  summaryOf,
} from "#core/jobs/report";
import { researches } from "#core/research";
import { audit } from "#core/teams";
import { newestFirst, PageQuery, pageSchema, valuesOf } from "../http/paging.js";
import { MAX_UPLOAD_BYTES, route } from "../http/route.js";

export const startResearch = route({
  method: "POST",
  path: "/research",
  summary: "Start research on a question. One that is still running, or has failed, is carried on and keeps its id.",
  access: "agent",
  isRepeatable: true,
  body: NewResearch.strict(),
  maxBytes: MAX_UPLOAD_BYTES,
  answer: ResearchReport,
  statuses: [202],
  async handle({ hosted, team, caller, body, param, isLocal }) {
    if (!isLocal) return start(hosted, caller.name, body);
    // A command may name any folder on its machine. It runs the research itself, so this only stores the question.
    const { sources, documents: _, ...asked } = body;
    const path = param("folder") || (hosted.service.root ?? "");
    const { id } = await openResearch(
      team,
      caller.name,
      asked,
      sources === "web" ? { kind: "web" } : { kind: "folder", path },
    );
    await audit(team, caller.name, "research.started", id);
    return reportResearch(team, id);
  },
});

export const listResearch = route({
  method: "GET",
  path: "/research",
  summary: "List the questions that were researched, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(ResearchSummary),
  handle: ({ team, query }) => newestFirst(team.records, researches, query, (rows) => valuesOf(rows).map(summaryOf)),
});

export const getResearch = route({
  method: "GET",
  path: "/research/{id}",
  summary: "Follow research, and read its brief",
  access: "read-only",
  answer: ResearchReport,
  handle: ({ team, param }) => reportResearch(team, param("id")),
});

export const cancelResearch = route({
  method: "POST",
  path: "/research/{id}/cancel",
  summary: "Stop research before its next search or model call",
  access: "agent",
  answer: ResearchReport,
  handle: ({ team, caller, param }) => cancel(team, caller.name, param("id")),
});

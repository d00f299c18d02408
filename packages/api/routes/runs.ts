import {
  cancelRun as cancel,
  findRun,
  RunReport,
  RunSummary,
  reportRun,
  runAtOnce,
  startRun as start,
} from "#core/jobs/upkeep";
import { RunRequest, runs } from "#core/teams";
import { newestFirst, PageQuery, pageSchema, valuesOf } from "../http/paging.js";
import { route } from "../http/route.js";

export const startRun = route({
  method: "POST",
  path: "/runs",
  summary: "Start the loop, or one job of it",
  access: "approver",
  body: RunRequest.strict(),
  answer: RunReport,
  statuses: [202],
  handle: ({ hosted, caller, body, isLocal }) => (isLocal ? runAtOnce : start)(hosted, caller.name, body),
});

export const listRuns = route({
  method: "GET",
  path: "/runs",
  summary: "List the runs that were asked for, newest first. Here, done means the job alone.",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(RunSummary),
  handle: ({ team, query }) => newestFirst(team.records, runs, query, valuesOf),
});

export const getRun = route({
  method: "GET",
  path: "/runs/{id}",
  summary: "Follow a run",
  access: "read-only",
  answer: RunReport,
  handle: async ({ team, param }) => reportRun(team, (await findRun(team, param("id"))).value),
});

export const cancelRun = route({
  method: "POST",
  path: "/runs/{id}/cancel",
  summary: "Stop a run's trials before their next model call",
  access: "approver",
  answer: RunReport,
  handle: ({ team, caller, param }) => cancel(team, caller.name, param("id")),
});

import { z } from "zod";
import {
  cancelRun as cancel,
  findRun,
  RunReport,
  RunSummary,
  reportRun,
  runAtOnce,
  StartedRun,
  startRun as start,
  summariseRun,
} from "#core/jobs/upkeep";
import { RunRequest, runs } from "#core/teams";
import { newestFirst, PageQuery, pageSchema } from "../http/paging.js";
import { route } from "../http/route.js";

export const startRun = route({
  method: "POST",
  path: "/runs",
  summary: "Start the loop, or one job of it. If the same run is already going, the answer is that one.",
  access: "approver",
  body: RunRequest.strict(),
  answer: StartedRun,
  statuses: [202],
  handle: ({ hosted, caller, body, isLocal }) => (isLocal ? runAtOnce : start)(hosted, caller.name, body),
});

export const listRuns = route({
  method: "GET",
  path: "/runs",
  summary: "List the runs that were asked for, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(RunSummary),
  handle: ({ team, query }) =>
    newestFirst(team.records, runs, query, (rows) => Promise.all(rows.map((row) => summariseRun(team, row)))),
});

export const getRun = route({
  method: "GET",
  path: "/runs/{id}",
  summary: "Follow a run",
  access: "read-only",
  query: z.object({
    result: z.enum(["true", "false"]).optional().describe("With false, `result` is null, which is cheaper to poll."),
  }),
  answer: RunReport,
  async handle({ team, param, query }) {
    const row = await findRun(team, param("id"));
    return query.result === "false" ? { ...(await summariseRun(team, row)), result: null } : reportRun(team, row);
  },
});

export const cancelRun = route({
  method: "POST",
  path: "/runs/{id}/cancel",
  summary: "Stop a run's trials before their next model call",
  access: "approver",
  answer: RunReport,
  handle: ({ team, caller, param }) => cancel(team, caller.name, param("id")),
});

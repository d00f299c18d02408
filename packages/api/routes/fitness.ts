import { z } from "zod";
import { Activity, activities, NewActivity, ProjectSignals, Routing, routings, storeSignals } from "#core/fitness";
import { ActivityResult, Routed, recordActivity, routeTask } from "#core/jobs/capture";
import { askedBy, rollBackAction } from "#core/jobs/decide";
import { Fitness, fitness, PastReading, pastReading } from "#core/jobs/report";
import { actions, readings } from "#core/records";
import { audit } from "#core/teams";
import { ActionReport, reportAction, Task, withReverts } from "#core/verification";
import { Workspace } from "#core/workspace";
import { byKey, newestFirst, PageQuery, pageSchema, valuesOf } from "../http/paging.js";
import { idempotencyKeyOf, KEYED, route } from "../http/route.js";

export const getFitness = route({
  method: "GET",
  path: "/fitness",
  summary: "The Ecosystem Fitness Score now, with what each part rests on. It stores no reading.",
  access: "read-only",
  answer: Fitness,
  // `darwin fitness` in a folder does store one.
  handle: ({ team, isLocal = false }) => fitness(team, isLocal),
});

export const listReadings = route({
  method: "GET",
  path: "/fitness/readings",
  summary: "List the stored readings, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(PastReading),
  handle: ({ team, query }) => newestFirst(team.records, readings, query, (rows) => valuesOf(rows).map(pastReading)),
});

export const addActivity = route({
  method: "POST",
  path: "/activity",
  summary: "Record an invocation of an agent, or a task that none served",
  access: "agent",
  ...KEYED,
  body: NewActivity,
  answer: ActivityResult,
  handle: (call) => recordActivity(call.team, call.body, idempotencyKeyOf(call)),
});

export const listActivity = route({
  method: "GET",
  path: "/activity",
  summary: "List activity, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Activity),
  handle: ({ team, query }) => newestFirst(team.records, activities, query, valuesOf),
});

export const addRouting = route({
  method: "POST",
  path: "/routing",
  summary: "Rank the agents for a task, and log the decision",
  access: "agent",
  body: Task,
  answer: Routed,
  statuses: [201],
  handle: ({ team, body }) => routeTask(team, body),
});

export const listRouting = route({
  method: "GET",
  path: "/routing",
  summary: "List routing decisions, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Routing),
  handle: ({ team, query }) => newestFirst(team.records, routings, query, valuesOf),
});

export const putSignals = route({
  method: "PUT",
  path: "/project-signals",
  summary: "Store what git says of the project, from which its phase is detected",
  // A phase changes which agent gets a task, so an agent's key may not set it.
  access: "approver",
  body: ProjectSignals,
  answer: z.object({}),
  handle: ({ team, body }) => storeSignals(team, body).then(() => ({})),
});

export const listActions = route({
  method: "GET",
  path: "/actions",
  summary: "List actions with their checks, oldest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(ActionReport),
  async handle({ team, query }) {
    const { timeZone } = await Workspace.current(team);
    const all = (await withReverts(team.records, await actions.values(team.records))).map((action) =>
      reportAction(action, timeZone),
    );
    return byKey(all, query, ({ date, id }) => `${date} ${id}`);
  },
});

export const rollBack = route({
  method: "POST",
  path: "/actions/{id}/rollback",
  summary: "Undo an action. A promotion's revert may still be under way when this answers.",
  access: "approver",
  isUnmetered: true,
  body: z.strictObject({ reason: z.string().max(2000).optional() }),
  answer: ActionReport,
  async handle({ team, caller: { name }, body: { reason }, param }) {
    const action = await rollBackAction(team, param("id"), askedBy(name, reason));
    await audit(team, name, "rolled back", reason ? `${action.id}: ${reason}` : action.id, [
      { id: action.trial ?? action.id, action: "rolled back", reason },
    ]);
    return action;
  },
});

import { z } from "zod";
import { ChangedGuard, changeGuard as change, GuardChange, guardDecision } from "#core/jobs/decide";
import { findStops, StopReport } from "#core/jobs/report";
import { recordStop } from "#core/memory";
import { GuardStop } from "#core/records";
import { audit } from "#core/teams";
import { cursorAt, PageQuery, pageSchema } from "../http/paging.js";
import { idempotencyKeyOf, KEYED, route } from "../http/route.js";

export const changeGuard = route({
  method: "POST",
  path: "/guards",
  summary: "Turn a check's guard on or off, or narrow it. The status lists the guards.",
  access: "approver",
  isUnmetered: true,
  isRepeatable: true,
  body: GuardChange,
  answer: ChangedGuard,
  async handle({ team, caller: { name }, body }) {
    const changed = await change(team, body);
    await audit(team, name, "changed a guard", `${changed.guard.id}: ${changed.outcome}`, [guardDecision(changed)]);
    return changed;
  },
});

export const listStops = route({
  method: "GET",
  path: "/stops",
  summary: "List what the guards did, newest first",
  access: "read-only",
  query: PageQuery.extend({
    limit: PageQuery.shape.limit.unwrap().max(200, "may be at most 200").default(100),
    guard: z.string().max(100).optional().describe("Only this guard's, by its id in the status. A page may be short."),
  }),
  answer: pageSchema(StopReport),
  async handle({ team, query }) {
    const { items, position } = await findStops(team, query);
    return { items, cursor: cursorAt(position) };
  },
});

export const addStop = route({
  method: "POST",
  path: "/stops",
  summary: "Record one thing that a guard did",
  access: "agent",
  ...KEYED,
  body: GuardStop,
  answer: z.object({ id: z.string(), duplicate: z.boolean() }),
  handle: (call) => recordStop(call.team, call.body, idempotencyKeyOf(call)),
});

import { z } from "zod";
import { SkillName, UnknownPrompt } from "#core/applications/prompts";
import { Adopted, adopt, unknownPrompts } from "#core/jobs/decide";
import { Workspace } from "#core/workspace";
import { byKey, PageQuery, pageSchema } from "../http/paging.js";
import { route } from "../http/route.js";

export const listPrompts = route({
  method: "GET",
  path: "/prompts",
  summary: "List the system prompts in applications' latest traces that belong to no skill, each as a template",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(UnknownPrompt),
  handle: async ({ team, query }) =>
    byKey(await unknownPrompts(team, await Workspace.current(team)), query, ({ id }) => id),
});

export const adoptPrompt = route({
  method: "POST",
  path: "/prompts/{id}/adoption",
  summary: "Make a skill of a prompt found in traces, and attribute its earlier traces to it",
  access: "approver",
  isRepeatable: true,
  body: z.strictObject({ name: SkillName.optional() }),
  answer: Adopted,
  statuses: [201],
  async handle({ hosted, team, caller, param, body }) {
    const adopted = await adopt(team, param("id"), body.name, caller.name);
    await hosted.service.queue(hosted.name, { kind: "traces" });
    return adopted;
  },
});

import { z } from "zod";
import { NotFoundError } from "#core/base";
import { ONLY } from "#core/store";
import {
  auditEntry,
  createKey as createKeyJob,
  destinations,
  IssuedKey,
  Key,
  LastDelivery,
  lastDeliveries,
  listKeys as listKeysJob,
  removeDestination,
  revokeKey as revokeKeyJob,
  rotateKey as rotateKeyJob,
  setDestination as setDestinationJob,
  setSecret,
  signingSecrets,
  Webhook,
} from "#core/teams";
import { byKey, PageQuery, pageSchema } from "../http/paging.js";
import { route } from "../http/route.js";

const MINUTES_A_DAY = 24 * 60;
const Overlap = z
  .int()
  .min(0)
  .max(30 * MINUTES_A_DAY)
  .describe("For how many minutes the old one still works. Any before it get no longer than this either.");
const Secret = z.object({ secret: z.string().describe("Shown this once.") });

export const listKeys = route({
  method: "GET",
  path: "/keys",
  summary: "List keys",
  access: "admin",
  query: PageQuery,
  answer: pageSchema(Key),
  handle: async ({ hosted, query }) => byKey(await listKeysJob(hosted), query, ({ name }) => name),
});

export const createKey = route({
  method: "POST",
  path: "/keys",
  summary: "Create a key. The audit log shows its name.",
  access: "admin",
  body: Key.pick({ name: true, role: true }).strict(),
  answer: IssuedKey,
  statuses: [201],
  handle: ({ hosted, caller, body }) => createKeyJob(hosted, caller.name, body.name, body.role),
});

export const rotateKey = route({
  method: "POST",
  path: "/keys/{name}/rotate",
  summary: "Replace a key, keeping its name and role",
  access: "admin",
  body: z.strictObject({ overlapMinutes: Overlap.default(0) }),
  answer: IssuedKey,
  handle: ({ hosted, caller, param, body }) => rotateKeyJob(hosted, caller.name, param("name"), body.overlapMinutes),
});

export const revokeKey = route({
  method: "DELETE",
  path: "/keys/{name}",
  summary: "Revoke a key",
  access: "admin",
  answer: z.object({ name: z.string() }),
  async handle({ hosted, caller, param }) {
    await revokeKeyJob(hosted, caller.name, param("name"));
    return { name: param("name") };
  },
});

export const getWebhooks = route({
  method: "GET",
  path: "/webhooks",
  summary: "Which webhooks are set up, and how the last outgoing one fared",
  access: "admin",
  answer: z.object({
    secrets: z.array(z.object({ webhook: z.string(), setAt: z.string(), oldOneWorksUntil: z.string().nullable() })),
    destination: z.string().nullable().describe("The outgoing webhook's host."),
    stoppedAt: z.string().nullable().describe("When that host answered 410. Set the address again to turn it back on."),
    lastDelivery: LastDelivery.nullable(),
  }),
  async handle({ team: { records } }) {
    const destination = await destinations.find(records, ONLY);
    return {
      secrets: (await signingSecrets.list(records)).map(({ id, value }) => ({
        webhook: id,
        setAt: value.setAt,
        oldOneWorksUntil: value.previous?.until ?? null,
      })),
      destination: destination?.host ?? null,
      stoppedAt: destination?.stoppedAt ?? null,
      lastDelivery: (await lastDeliveries.find(records, ONLY)) ?? null,
    };
  },
});

export const setWebhookSecret = route({
  method: "PUT",
  path: "/webhooks/{webhook}/secret",
  summary: "Set or rotate the secret of the standard, github, slack or outgoing webhook",
  access: "admin",
  body: z.strictObject({
    secret: z
      .string()
      .trim()
      .min(16)
      .max(500)
      .optional()
      .describe("Slack's own. For the others, leave it out to have one made."),
    overlapMinutes: Overlap.default(MINUTES_A_DAY),
  }),
  answer: Secret,
  handle: async ({ hosted, caller, param, body }) => ({
    secret: await setSecret(hosted, caller.name, webhookNamed(param("webhook")), body),
  }),
});

export const removeWebhook = route({
  method: "DELETE",
  path: "/webhooks/{webhook}/secret",
  summary: "Turn a webhook off",
  access: "admin",
  answer: z.object({ webhook: Webhook }),
  async handle({ team, caller, param }) {
    const webhook = webhookNamed(param("webhook"));
    const removals = webhook === "outgoing" ? removeDestination() : [signingSecrets.remove(webhook)];
    await team.records.transact([...removals, auditEntry(team, caller.name, "webhook.removed", webhook)]);
    return { webhook };
  },
});

export const setDestination = route({
  method: "PUT",
  path: "/webhooks/outgoing",
  summary:
    "Say where the team hears of its promotions, approvals and regressions, and gets the weekly digest. It gets a new secret.",
  access: "admin",
  body: z.strictObject({
    url: z.string().trim().max(2000).describe("A public https address, such as a Slack incoming webhook."),
  }),
  answer: Secret,
  handle: async ({ hosted, caller, body }) => ({
    secret: await setDestinationJob(hosted, caller.name, body.url),
  }),
});

function webhookNamed(name: string): Webhook {
  const { data } = Webhook.safeParse(name);
  if (data === undefined) throw new NotFoundError(`The webhooks are ${Webhook.options.join(", ")}.`);
  return data;
}

import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { mark } from "./marking.js";

/**
 * @typedef {"agent" | "reflector"} Role
 * @typedef {Record<Role, import("./models.js").Generate>} Models
 * @typedef {import("./models.js").Request & import("./models.js").Reply & { role: Role }} Call
 */

/**
 * One run's only way to the models: chat completions on loopback, for the models "agent" and "reflector".
 * Every request counts as a call, whether or not its reply was cached. Past the budget, the answer is 402.
 * @param {Models} models
 * @param {number} budget
 */
export async function startServer(models, budget) {
  /** @type {Call[]} */
  const calls = [];
  let asked = 0;
  const app = new Hono()
    .post("/v1/chat/completions", async (c) => {
      /** @type {{ model: Role, messages: { role: string, content: string }[] }} */
      const { model: role, messages } = await c.req.json();
      if (!Object.hasOwn(models, role)) return c.json({ error: `There is no model "${role}".` }, 404);
      if (++asked > budget) return c.json({ error: "The budget is spent." }, 402);
      const from = (/** @type {string} */ speaker) => messages.find((each) => each.role === speaker)?.content ?? "";
      const request = { system: from("system"), user: from("user") };
      const reply = await models[role](request);
      calls.push({ role, ...request, ...reply });
      return c.json({
        // Darwin would not score a reply that was cut off and GEPA would, so each is whole to both.
        choices: [{ message: { role: "assistant", content: reply.text }, finish_reason: "stop" }],
        usage: { prompt_tokens: reply.promptTokens, completion_tokens: reply.replyTokens },
      });
    })
    .post("/mark", async (c) => {
      const { assertions, reply } = await c.req.json();
      return c.json(mark(assertions, reply));
    });
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}`, calls, close: () => server.close() };
}

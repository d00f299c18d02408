import { Hono } from "hono";
import { RateLimiter } from "#core/teams";
import type { Env } from "../http/home.js";
import { apiHeaders, serveRoutes } from "../http/serve-routes.js";
import { WEBHOOK_ROUTES } from "./routes.js";

/** The webhooks alone, for a function that must start before their senders stop waiting. */
export function createWebhookApp(): Hono<Env> {
  return serveRoutes(new Hono<Env>().use(apiHeaders), Object.values(WEBHOOK_ROUTES), new RateLimiter());
}

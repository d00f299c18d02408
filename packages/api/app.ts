import { type Context, Hono } from "hono";
import { ServiceOnlyError } from "#core/base";
import { RateLimiter } from "#core/teams";
import { dashboardFiles } from "./dashboard-files.js";
import { refuseForeignHost } from "./folder-limits.js";
import { admitToMcp } from "./http/access.js";
import type { Env } from "./http/home.js";
import { problem } from "./http/problems.js";
import { apiHeaders, serveRoutes } from "./http/serve-routes.js";
import { OPEN_PATHS, openApiDocument } from "./openapi.js";
import { ROUTES } from "./routes/index.js";
import { sessionRoutes } from "./sign-in.js";

/** The one app that Lambda and Node both serve. */
export function createApp(): Hono<Env> {
  const limiter = new RateLimiter();
  const app = new Hono<Env>();
  app.use(refuseForeignHost);
  // Before the API's headers, as the page has a policy of its own.
  app.route("/", dashboardFiles());
  app.use(apiHeaders);
  app.route("/", sessionRoutes());
  app.get("/healthz", (context) => context.json({ status: "ok" }));
  app.get("/openapi.json", (context) => context.json(openApiDocument()));
  for (const path of Object.keys(OPEN_PATHS))
    app.all(path, () => problem(405, "This route takes GET.", { allow: "GET" }));
  app.post("/mcp", (context) => answerAgent(context, limiter));
  app.all("/mcp", () => problem(405, "This route takes POST. It keeps no session and no stream.", { allow: "POST" }));
  return serveRoutes(app, Object.values(ROUTES), limiter);
}

async function answerAgent({ req: request, env }: Context<Env>, limiter: RateLimiter): Promise<Response> {
  if (env.folder) throw new ServiceOnlyError('For a folder, the MCP tools are served by "darwin mcp".');
  const admitted = await admitToMcp(env, (name) => request.header(name));
  await limiter.admit(admitted.hosted);
  // The SDK is large, and no other route should wait for it to load.
  const { answerMcp } = await import("./mcp/http.js");
  return answerMcp(request.raw, admitted);
}

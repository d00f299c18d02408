import { fileURLToPath } from "node:url";
import type { APIGatewayProxyStructuredResultV2 } from "aws-lambda";
import type { Hono } from "hono";
import type { Env } from "#api/http/home";
import type { Service } from "#core/teams";
import { type Handler, lambda, logger } from "./handler.js";
import { HttpEvent, toRequest, toResult } from "./http.js";

type WithService = <T>(signal: AbortSignal, work: (service: Service) => Promise<T>) => Promise<T>;

/** Beside the bundles. */
const dashboard = fileURLToPath(new URL("web", import.meta.url));
const logFault = (error: unknown): void => logger.error("Failed", { error });

export function onRequest(app: Hono<Env>, withService: WithService): Handler<APIGatewayProxyStructuredResultV2> {
  return lambda(HttpEvent, (event, signal) => {
    logger.appendKeys({ path: event.rawPath, requestId: event.requestContext.requestId });
    return withService(signal, async (service) =>
      toResult(await app.fetch(toRequest(event), { service, dashboard, logFault })),
    );
  });
}

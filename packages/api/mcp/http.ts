import {
  createMcpHandler,
  isLegacyRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { InputError, TooManyError } from "#core/base";
import { hasRole, Role } from "#core/teams";
import { requireRole } from "../http/access.js";
import { readBytes, readJson, tooLarge } from "../http/body.js";
import type { KeyHolder } from "../http/home.js";
import { MAX_BODY_BYTES, MAX_UPLOAD_BYTES } from "../http/route.js";
import { inProcess } from "../routes/client.js";
import { type CallTool, createMcpServer } from "./server.js";
import { TOOLS } from "./tools.js";

const ToolCall = z.object({ method: z.literal("tools/call"), params: z.object({ name: z.string() }) });

/** Streamable HTTP with no session and no stream, so any instance of the service can answer any request. */
export async function answerMcp(request: Request, admitted: KeyHolder): Promise<Response> {
  const message = await readMessage(request, admitted);
  const offered = new Map(
    [...TOOLS].filter(([, tool]) => hasRole(admitted.caller.role, Role.parse(tool.route.access))),
  );
  const faults: unknown[] = [];
  const callTool: CallTool = (tool, input) =>
    tool.call(inProcess(admitted), input).catch((error: unknown) => {
      if (!(error instanceof InputError || error instanceof TooManyError)) faults.push(error);
      throw error;
    });
  const response = await exchange(request, message, () => createMcpServer(offered, callTool));
  // Only what the agent can mend is a tool's error. The service's own faults must reach its log and its alarm.
  if (faults.length > 0) throw faults[0];
  response.headers.set("cache-control", "no-store");
  return response;
}

async function readMessage(request: Request, { caller }: KeyHolder): Promise<unknown> {
  const bytes = await readBytes(request, MAX_UPLOAD_BYTES);
  const message = readJson(bytes);
  // A batch would count once against the team's rate, however many calls it held.
  if (Array.isArray(message)) throw new InputError("Send one JSON-RPC message in each request, not a batch.");
  const tool = TOOLS.get(ToolCall.safeParse(message).data?.params.name ?? "");
  if (tool) requireRole(caller, Role.parse(tool.route.access));
  const limit = tool?.route.maxBytes ?? MAX_BODY_BYTES;
  if (bytes.length > limit) throw tooLarge(limit);
  return message;
}

async function exchange(request: Request, parsedBody: unknown, createServer: () => McpServer): Promise<Response> {
  if (!(await isLegacyRequest(request, parsedBody))) {
    // A subscription is a stream that never ends, which Lambda can't send.
    const handler = createMcpHandler(createServer, { responseMode: "json", maxSubscriptions: 0, logger: {} });
    return handler.fetch(request, { parsedBody }).finally(() => handler.close());
  }
  // The handler above would answer the revisions before 2026-07-28 with an event stream.
  const server = createServer();
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  await server.connect(transport);
  return transport.handleRequest(request, { parsedBody }).finally(() => server.close());
}

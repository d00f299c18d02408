import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { messageOf } from "#core/base";
import { redact, shorten } from "#core/text";
import type { Tool } from "./tool.js";

/** The version of the tools, which is the API's. */
const IDENTITY = { name: "darwin", title: "Darwin", version: "1" };
const PURPOSE = "Darwin remembers how people have corrected the agents here, so that no mistake is made twice.";
const LONGEST_ERROR = 4000;

/** Calls a tool with the client of its team. */
export type CallTool = (tool: Tool, input: Record<string, unknown>) => Promise<unknown>;

export function createMcpServer(tools: ReadonlyMap<string, Tool>, callTool: CallTool): McpServer {
  const server = new McpServer(IDENTITY, {
    instructions: [PURPOSE, ...[...tools.values()].flatMap(({ cue }) => cue ?? [])].join(" "),
    capabilities: { tools: { listChanged: false } },
    // The default is the console, and so could be standard output.
    logger: {},
  });
  for (const [name, tool] of tools) {
    const { title, description, input, output, route, isOpenWorld = false } = tool;
    const annotations = {
      readOnlyHint: route.method === "GET",
      destructiveHint: false,
      idempotentHint: !isOpenWorld,
      openWorldHint: isOpenWorld,
    };
    server.registerTool(name, { title, description, inputSchema: input, outputSchema: output, annotations }, (given) =>
      answer(tool, callTool, given),
    );
  }
  return server;
}

async function answer(tool: Tool, callTool: CallTool, input: Record<string, unknown>): Promise<CallToolResult> {
  try {
    // Parsing drops every field that the tool doesn't document.
    const result = tool.output.parse(await callTool(tool, input));
    return { content: [{ type: "text", text: tool.say(result) }], structuredContent: result };
  } catch (error) {
    return { content: [{ type: "text", text: shorten(redact(messageOf(error)), LONGEST_ERROR) }], isError: true };
  }
}

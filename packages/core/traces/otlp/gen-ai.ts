// OpenTelemetry's GenAI conventions, which Strands follows too. The latest put a call's messages in attributes of its
// span or of one event. The earlier ones have an event for each message. An event is a span's, or a log record.
import { isRow, rowOf, stringOf } from "#core/traces/readers";
import { contentItems, itemsOf, type Role, resultOf, toolResult } from "./items.js";
import type { Part } from "./part.js";
import { listOf, type RawItem, type Reader, type Reading, readJson, structured, unflattened } from "./reading.js";
import { type Attributes, eventsOf, type Span } from "./span.js";

const DETAILS = "gen_ai.client.inference.operation.details";
const CHOICE = "gen_ai.choice";
const MESSAGES = new Map<string, Role>([
  ["gen_ai.system.message", "system"],
  ["gen_ai.user.message", "user"],
  ["gen_ai.assistant.message", "assistant"],
  ["gen_ai.tool.message", "tool"],
]);
const KINDS = new Map<unknown, Part["kind"]>([
  ["chat", "model"],
  ["text_completion", "model"],
  ["generate_content", "model"],
  ["execute_tool", "tool"],
  ["invoke_agent", "agent"],
  ["invoke_workflow", "agent"],
  // Strands puts one between an agent and its calls.
  ["execute_event_loop_cycle", "other"],
]);

export const readGenAi: Reader = (span) => {
  const { attributes } = span;
  const events = eventsOf(span);
  const isPiece = span.kind === "log" && events.some(({ name }) => name === CHOICE || MESSAGES.has(name));
  if (span.kind === "log" && !isPiece && events[0]?.name !== DETAILS) return undefined;
  const kind = KINDS.get(attributes["gen_ai.operation.name"]) ?? (span.kind === "log" ? "model" : undefined);
  if (kind === "other") return { kind };
  const details = [attributes, ...span.events.flatMap((event) => (event.name === DETAILS ? [event.attributes] : []))];
  const field = (name: string): unknown => details.findLast((each) => each[name] !== undefined)?.[name];
  if (kind === "tool") return readTool(span, field);
  const input = firstOf(
    () => readJson(field("gen_ai.input.messages"), (messages) => itemsOf(messages, "user")),
    () => events.flatMap(({ name, attributes: fields }) => messageIn(fields, MESSAGES.get(name))),
    () => itemsOf(unflattened(attributes, "gen_ai.prompt"), "user").filter(() => "gen_ai.prompt.0.role" in attributes),
  );
  const output = firstOf(
    // Each further message is another choice.
    () =>
      readJson(field("gen_ai.output.messages"), (all) => itemsOf(kind === "agent" ? all : listOf(all)[0], "assistant")),
    () => choiceIn(events.find(({ name, attributes: { index } }) => name === CHOICE && !Number(index))?.attributes),
    () => itemsOf(unflattened(attributes, "gen_ai.completion.0"), "assistant"),
  );

  if (kind === undefined && input.length + output.length === 0) return undefined;
  const system = readJson(field("gen_ai.system_instructions"), (blocks) => contentItems(blocks, "system"));
  return {
    kind: kind ?? "model",
    isPiece,
    input: [...system, ...input],
    output,
    tools: field("gen_ai.tool.definitions"),
    agent: attributes["gen_ai.agent.name"],
  };
};

function firstOf(...ways: (() => RawItem[])[]): RawItem[] {
  for (const way of ways) {
    const items = way();
    if (items.length > 0) return items;
  }
  return [];
}

/** Strands writes a message's blocks as JSON. Other text, even if it is JSON, is the message. */
function blocksIn(content: unknown, read: (blocks: unknown) => RawItem[]): RawItem[] {
  const isBlocks =
    typeof content === "string" &&
    /^\[(?:\]$|\{"(?:text|tool[UR]|image|document|video|\w+Content|cachePoint))/.test(content);
  return isBlocks ? readJson(content, read) : read(content);
}

function messageIn(fields: Attributes, role: Role | undefined): RawItem[] {
  return role ? blocksIn(fields.content, (content) => itemsOf({ ...fields, role, content }, role)) : [];
}

function choiceIn({ message, tool_calls }: Attributes = {}): RawItem[] {
  return messageIn(isRow(message) ? { tool_calls, ...message } : { tool_calls, content: message }, "assistant");
}

function readTool(span: Span, field: (name: string) => unknown): Reading {
  const [id, name] = [field("gen_ai.tool.call.id"), field("gen_ai.tool.name")];
  const choice = span.events.find((event) => event.name === CHOICE)?.attributes.message;
  const sent = itemsOf(structured(field("gen_ai.output.messages")), "tool").find((item) => item.type === "result");
  const value = field("gen_ai.tool.call.result") ?? sent?.value ?? resultOf(structured(choice));
  const isError = span.isError || field("gen_ai.tool.status") === "error";
  const description = stringOf(field("gen_ai.tool.description"));
  return {
    kind: "tool",
    tool: name,
    output: toolResult({ ...span, isError }, id, value),
    tools: description && [{ name, description, parameters: rowOf(structured(field("gen_ai.tool.json_schema"))) }],
  };
}

// OpenInference, which flattens each message into attributes.
import { rowOf, rowsOf } from "#core/traces/readers";
import { itemsOf, type Role, toolResult } from "./items.js";
import { GAP, type RawItem, type Reader, unflattened } from "./reading.js";

/** What stands for a text that its settings hide. */
const HIDDEN = "__REDACTED__";

export const readOpenInference: Reader = (span) => {
  const { attributes } = span;
  // A span that has too many attributes may lose this one.
  const kind = attributes["openinference.span.kind"] ?? ("llm.input_messages.0.message.role" in attributes && "LLM");
  if (!kind || kind === "EMBEDDING") return undefined;
  if (kind === "TOOL") {
    const id = attributes["tool.id"] ?? attributes["tool_call.id"];
    return { kind: "tool", tool: attributes["tool.name"], output: toolResult(span, id, attributes["output.value"]) };
  }
  if (kind !== "LLM") return { kind: "other", agent: attributes["agent.name"] };
  return {
    kind: "model",
    input: messagesIn(unflattened(attributes, "llm.input_messages"), "user"),
    output: messagesIn(unflattened(attributes, "llm.output_messages"), "assistant"),
    tools: rowsOf(unflattened(attributes, "llm.tools")).map(({ tool }) => rowOf(tool).json_schema),
  };
};

function messagesIn(list: unknown, role: Role): RawItem[] {
  const messages = rowsOf(list).map((each) => {
    const message = rowOf(each.message);
    const blocks = rowsOf(message.contents).map((block) => block.message_content);
    const calls = rowsOf(message.tool_calls).map((call) => call.tool_call);
    return { role, ...message, content: message.content ?? blocks, tool_calls: calls };
  });
  return itemsOf(messages, role).map((item) => ("text" in item && item.text === HIDDEN ? GAP : item));
}

// Langfuse's SDK, whose input and output are whatever the application or its wrapper of a model's client gave.
import { isRow, rowOf } from "#core/traces/readers";
import { contentItems, itemsOf, toolResult } from "./items.js";
import { listOf, type RawItem, type Reader, readJson, structured } from "./reading.js";

export const readLangfuse: Reader = (span) => {
  const { attributes } = span;
  const type = attributes["langfuse.observation.type"];
  const [input, output] = [attributes["langfuse.observation.input"], attributes["langfuse.observation.output"]];
  if (type === undefined || type === "embedding") return undefined;
  if (type === "tool") {
    const value = output ?? attributes["langfuse.observation.status_message"];
    return { kind: "tool", tool: span.name, output: toolResult(span, undefined, value) };
  }
  if (type !== "generation") return { kind: "other", agent: type === "agent" ? span.name : undefined };
  const request = structured(input);
  return {
    kind: "model",
    // The JavaScript SDK moves a Responses call's instructions and tools to its metadata.
    input: [
      ...contentItems(attributes["langfuse.observation.metadata.instructions"], "system"),
      ...readJson(request, requestItems),
    ],
    output: replyItems(output),
    tools: rowOf(request).tools ?? attributes["langfuse.observation.metadata.tools"],
  };
};

function requestItems(request: unknown): RawItem[] {
  if (!isRow(request) || "role" in request) return itemsOf(request, "user");
  const { system, instructions, messages, input, prompt } = request;
  return [...contentItems(system ?? instructions, "system"), ...itemsOf(messages ?? input ?? prompt, "user")];
}

/** A reply that is JSON, and no message, is the model's own text. */
function replyItems(output: unknown): RawItem[] {
  const value = structured(output);
  const first = rowOf(listOf(value)[0]);
  const isMessage = first.role !== undefined || "tool_calls" in first || (Array.isArray(value) && "type" in first);
  return isMessage ? itemsOf(value, "assistant") : contentItems(output, "assistant");
}

// Langfuse's SDK, whose input and output are whatever the application or its wrapper of a model's client gave.
import { isRow, rowOf } from "#core/traces/readers";
import { contentItems, itemsOf, toolResult } from "./items.js";
import { type RawItem, type Reader, readJson, structured } from "./reading.js";

export const readLangfuse: Reader = (span) => {
  const { attributes } = span;
  const type = attributes["langfuse.observation.type"];
  const [input, output] = [attributes["langfuse.observation.input"], attributes["langfuse.observation.output"]];
  if (type === undefined || type === "embedding") return undefined;
  if (type === "tool") return { kind: "tool", output: toolResult(span, undefined, output) };
  if (type !== "generation") return { kind: "other", agent: type === "agent" ? span.name : undefined };
  const request = structured(input);
  return {
    kind: "model",
    input: readJson(request, requestItems),
    output: replyItems(output),
    tools: rowOf(request).tools,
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
  const first = rowOf([value].flat()[0]);
  const isMessage = first.role !== undefined || "tool_calls" in first || (Array.isArray(value) && "type" in first);
  return isMessage ? itemsOf(value, "assistant") : contentItems(output, "assistant");
}

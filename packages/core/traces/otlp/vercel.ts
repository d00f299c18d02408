// The Vercel AI SDK's `experimental_telemetry`.
import { parseJson } from "#core/text";
import { rowsOf, stringOf } from "#core/traces/readers";
import { callItem, contentItems, itemsOf, toolResult } from "./items.js";
import { type Reader, readJson } from "./reading.js";

const OPERATION = /^ai\.(?:generate|stream)(?:Text|Object)(\.do(?:Generate|Stream))?$/;

export const readVercel: Reader = (span) => {
  const { attributes } = span;
  const operation = stringOf(attributes["ai.operationId"]) ?? "";
  if (operation === "ai.toolCall") {
    const result = attributes["ai.toolCall.result"];
    // Even a result that is text is written as JSON.
    const value = typeof result === "string" ? (parseJson(result) ?? result) : result;
    return { kind: "tool", output: toolResult(span, attributes["ai.toolCall.id"], value) };
  }
  const match = OPERATION.exec(operation);
  if (!match) return undefined;
  const agent = attributes["ai.telemetry.functionId"];
  // The span around the calls only repeats them.
  if (!match[1]) return { kind: "other", agent };
  return {
    kind: "model",
    agent,
    input: readJson(attributes["ai.prompt.messages"], (messages) => itemsOf(messages, "user")),
    output: [
      ...contentItems(attributes["ai.response.text"] ?? attributes["ai.response.object"], "assistant"),
      ...readJson(attributes["ai.response.toolCalls"], (calls) => rowsOf(calls).map(callItem)),
    ],
    tools: attributes["ai.prompt.tools"],
  };
};

// What an application sends for one turn of a chat, in OpenTelemetry's GenAI conventions.
import { encodeProtobuf } from "#api/otlp/protobuf";
import { replyWith } from "./model.js";
import { coined, sentence, sentences } from "./words.js";

export const SPANS_A_TRACE = 4;

const TOOLS = [{ type: "function", name: "look_up", description: "Finds an order.", parameters: { type: "object" } }];

const said = (role, content) => ({ role, parts: [{ type: "text", content }] });
const attributesOf = (values) =>
  Object.entries(values).map(([key, value]) => ({
    key,
    value: typeof value === "number" ? { intValue: value } : { stringValue: textOf(value) },
  }));
const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/**
 * An agent's span, two model calls and the tool call between them. Each call repeats the system prompt, which names the
 * customer, and one earlier turn. All but the skill's text differs from one trace to the next.
 * @param {() => number} random
 * @param {{ skillText: string, session: string, at: number }} turn
 */
export function traceOf(random, { skillText, session, at }) {
  const hex = (length) => Array.from({ length }, () => Math.floor(16 * random()).toString(16)).join("");
  const [id, root] = [hex(32), hex(16)];
  const [input, result] = [{ order: coined(random) }, sentences(random, 4).join(" ")];
  const call = { role: "assistant", parts: [{ type: "tool_call", id: "call", name: "look_up", arguments: input }] };
  const asked = [
    said("system", `${skillText}\nThe customer is ${coined(random)}.`),
    said("user", sentence(random)),
    said("assistant", sentences(random, 5).join(" ")),
    said("user", `${sentence(random)} Write to ${coined(random)}@example.com.`),
  ];
  const answered = [
    ...asked,
    call,
    { role: "tool", parts: [{ type: "tool_call_response", id: "call", response: result }] },
  ];
  const span = (operation, [start, end], values, spanId = hex(16)) => ({
    traceId: id,
    spanId,
    parentSpanId: spanId === root ? "" : root,
    name: operation,
    startTimeUnixNano: `${Math.floor(at) + start}000000`,
    endTimeUnixNano: `${Math.floor(at) + end}000000`,
    attributes: attributesOf({ "gen_ai.operation.name": operation, "session.id": session, ...values }),
  });
  const chat = (times, messages, reply) =>
    span("chat", times, {
      "gen_ai.request.model": "simulated",
      "gen_ai.usage.input_tokens": 1200,
      "gen_ai.tool.definitions": TOOLS,
      "gen_ai.input.messages": messages,
      "gen_ai.output.messages": [reply],
    });
  const tool = { name: "look_up", "call.id": "call", "call.arguments": input, "call.result": result };
  const spans = [
    chat([-9, -7], asked, call),
    span(
      "execute_tool",
      [-6, -5],
      Object.fromEntries(Object.entries(tool).map(([key, value]) => [`gen_ai.tool.${key}`, value])),
    ),
    chat([-4, -1], answered, said("assistant", replyWith(random, []))),
    span("invoke_agent", [-10, 0], { "gen_ai.agent.name": "desk" }, root),
  ];
  return { id, spans };
}

/** @param {ReturnType<typeof traceOf>[]} traces @param {"protobuf" | "JSON"} encoding */
export function requestOf(traces, encoding) {
  const idsAsBytes = ({ traceId, spanId, parentSpanId, ...span }) => ({
    ...span,
    traceId: Buffer.from(traceId, "hex"),
    spanId: Buffer.from(spanId, "hex"),
    parentSpanId: Buffer.from(parentSpanId, "hex"),
  });
  const spans = traces.flatMap((trace) => (encoding === "JSON" ? trace.spans : trace.spans.map(idsAsBytes)));
  const resource = { attributes: attributesOf({ "service.name": "desk", "telemetry.sdk.name": "opentelemetry" }) };
  const request = { resourceSpans: [{ resource, scopeSpans: [{ spans }] }] };
  return encoding === "JSON"
    ? { headers: { "content-type": "application/json" }, body: Buffer.from(JSON.stringify(request)) }
    : { headers: { "content-type": "application/x-protobuf" }, body: encodeProtobuf("TracesRequest", request) };
}

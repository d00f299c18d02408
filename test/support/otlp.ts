import { randomBytes } from "node:crypto";

const idOf = (bytes) => randomBytes(bytes).toString("hex");

function anyValue(value) {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "object") return { kvlistValue: { values: keyValues(value) } };
  return { [{ string: "stringValue", number: "doubleValue", boolean: "boolValue" }[typeof value]]: value };
}

/** Attributes as OTLP's JSON has them. */
export function keyValues(fields) {
  return Object.entries(fields).flatMap(([key, value]) => (value == null ? [] : { key, value: anyValue(value) }));
}

/**
 * An OTLP request in JSON, by the GenAI conventions: a root, and under it the model's calls for the last turn.
 * `turns` is `[user, reply, user, reply…]`. `calls` are `{ name, input, result, isError? }`, made before the last reply.
 * `tools` are `{ name, description, parameters }`. `attributes` go on every span. `at` is an ISO time.
 */
export function otlpChat({
  traceId = idOf(16),
  session,
  system,
  turns,
  tools,
  calls = [],
  attributes = {},
  at = "2026-03-30T09:00:00.000Z",
  service = "shop",
}) {
  const said = (role, content) => ({ role, parts: [{ type: "text", content }] });
  const history = turns.map((text, place) => said(place % 2 ? "assistant" : "user", text));
  const reply = history.length % 2 ? undefined : history.pop();
  const spans = [];
  // Ids follow from the place, so the same chat with the same trace id is the same spans.
  const add = (name, fields, rest) => {
    const time = (milliseconds) => String(BigInt(Date.parse(at) + milliseconds) * 1_000_000n);
    const isRoot = name === "invoke_agent";
    spans.push({
      traceId,
      spanId: String(isRoot ? 1 : spans.length + 2).padStart(16, "0"),
      ...(isRoot ? {} : { parentSpanId: "1".padStart(16, "0") }),
      name,
      startTimeUnixNano: time(isRoot ? 0 : spans.length),
      endTimeUnixNano: time(spans.length + 1),
      attributes: keyValues({ "gen_ai.operation.name": name, "session.id": session, ...fields, ...attributes }),
      ...rest,
    });
  };
  const chat = (output) =>
    add("chat", {
      "gen_ai.system_instructions": system && JSON.stringify(said("system", system).parts),
      "gen_ai.input.messages": JSON.stringify(history),
      "gen_ai.output.messages": output && JSON.stringify([output]),
      "gen_ai.tool.definitions": tools && JSON.stringify(tools),
    });
  for (const [place, { name, input = {}, result = "", isError }] of calls.entries()) {
    const id = `call_${place + 1}`;
    const call = { role: "assistant", parts: [{ type: "tool_call", id, name, arguments: input }] };
    chat(call);
    add("execute_tool", { "gen_ai.tool.name": name, "gen_ai.tool.call.id": id }, { status: { code: isError ? 2 : 0 } });
    history.push(call, { role: "tool", parts: [{ type: "tool_call_response", id, response: result }] });
  }
  chat(reply);
  add("invoke_agent", {});
  return {
    resourceSpans: [{ resource: { attributes: keyValues({ "service.name": service }) }, scopeSpans: [{ spans }] }],
  };
}

/** Posts `otlpChat(options)` as a team of `hostedService()`, and gives the trace's id. */
export async function sendChat(team, options) {
  const traceId = options.traceId ?? idOf(16);
  const { status, body } = await team.call("POST", "/otlp/v1/traces", otlpChat({ ...options, traceId }), {
    "content-type": "application/json",
  });
  if (status !== 200) throw new Error(`The trace was refused with ${status}: ${JSON.stringify(body)}`);
  return traceId;
}

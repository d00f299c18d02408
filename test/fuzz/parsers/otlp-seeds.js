// Each library's attributes for one model call, and requests that hold them. All are invented.
import { encodeProtobuf } from "#api/otlp/protobuf";

const call = { id: "c1", name: "find", arguments: { order: "A1" } };
const asParts = [
  { role: "system", parts: [{ type: "text", content: "Be brief." }] },
  { role: "user", parts: [{ type: "text", content: "Where is A1? I am ann@example.com." }] },
  { role: "assistant", parts: [{ type: "tool_call", ...call }] },
  { role: "tool", parts: [{ type: "tool_call_response", id: "c1", response: "Shipped." }] },
];
const asOpenAi = [
  { role: "user", content: "Where is A1?" },
  { role: "assistant", tool_calls: [{ id: "c1", function: { name: "find", arguments: '{"order":"A1"}' } }] },
  { role: "tool", tool_call_id: "c1", content: "Shipped." },
];

export const OTLP_ATTRIBUTES = [
  {
    "gen_ai.operation.name": "chat",
    "gen_ai.input.messages": asParts,
    "gen_ai.output.messages": [{ role: "assistant", parts: [{ type: "text", content: "It has shipped." }] }],
    "gen_ai.tool.definitions": [{ name: "find", description: "Finds one.", parameters: { type: "object" } }],
    "session.id": "s1",
    "darwin.skill": "support",
    "darwin.variables": { tier: "gold" },
  },
  {
    "ai.operationId": "ai.generateText.doGenerate",
    "ai.prompt.messages": [{ role: "user", content: [{ type: "text", text: "Where is A1?" }] }],
    "ai.response.text": "Let me see.",
    "ai.response.toolCalls": [{ toolCallId: "c1", toolName: "find", input: '{"order":"A1"}' }],
  },
  {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": "Where is A1?",
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "find",
    "llm.tools.0.tool.json_schema": { type: "function", function: { name: "find" } },
  },
  {
    "langfuse.observation.type": "generation",
    "langfuse.observation.input": asOpenAi,
    "langfuse.observation.output": { role: "assistant", content: "It has shipped." },
  },
  { "gen_ai.operation.name": "chat", content: [{ text: "Where is A1?" }], message: [{ toolUse: { name: "find" } }] },
  {
    "gen_ai.evaluation.name": "thumbs",
    "gen_ai.evaluation.score.value": 0.5,
    "gen_ai.evaluation.explanation": "Slow.",
  },
];

export const OTLP_EVENTS = ["gen_ai.user.message", "gen_ai.choice", "gen_ai.evaluation.result"];

function anyValue(value) {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "object") return { kvlistValue: { values: pairsOf(value) } };
  return typeof value === "number" ? { doubleValue: value } : { stringValue: value };
}

const pairsOf = (values) => Object.entries(values).map(([key, value]) => ({ key, value: anyValue(value) }));

/** Each is read both as spans and as log records. @param {(hex: string) => unknown} idOf */
function requests(idOf) {
  return OTLP_ATTRIBUTES.map((values) => {
    const ids = { traceId: idOf("ab".repeat(16)), spanId: idOf("cd".repeat(8)) };
    const item = { ...ids, attributes: pairsOf(values), endTimeUnixNano: "1774861200000000000", timeUnixNano: 1 };
    const resource = { attributes: pairsOf({ "service.name": "shop" }) };
    return {
      resourceSpans: [{ resource, scopeSpans: [{ spans: [{ ...item, events: [{ name: OTLP_EVENTS[0] }] }] }] }],
      resourceLogs: [{ resource, scopeLogs: [{ logRecords: [{ ...item, eventName: OTLP_EVENTS[2] }] }] }],
    };
  });
}

export const OTLP_JSON = requests((hex) => hex);
/** A byte to each character. */
export const OTLP_PROTOBUF = requests((hex) => Buffer.from(hex, "hex")).flatMap((request) =>
  ["TracesRequest", "LogsRequest"].map((name) => Buffer.from(encodeProtobuf(name, request)).toString("latin1")),
);

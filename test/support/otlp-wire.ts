// OTLP requests as bytes, for tests of how they travel.
import { randomBytes } from "node:crypto";
import { PROTOBUF } from "#api/otlp/encodings";
import { decodeProtobuf, encodeProtobuf } from "#api/otlp/protobuf";

/** A protobuf field that holds bytes, text or a message. */
export function field(number, content) {
  const [bytes, head] = [Buffer.from(content), [8 * number + 2]];
  let { length } = bytes;
  for (; length > 127; length >>= 7) head.push(128 | (length & 127));
  return Buffer.concat([Buffer.from([...head, length]), bytes]);
}

/** Traces of one model call each. */
export function batchOf(count, { type = PROTOBUF, system = "Be brief.", ...given } = {}) {
  const ids = given.ids ?? Array.from({ length: count }, () => randomBytes(16).toString("hex"));
  const idOf = (hex) => (type === PROTOBUF ? Buffer.from(hex, "hex") : hex);
  const said = (role, content) => ({ role, parts: [{ type: "text", content }] });
  const spans = ids.map((id) => ({
    traceId: idOf(id),
    spanId: idOf("1".repeat(16)),
    name: "chat",
    startTimeUnixNano: `${Date.now()}000000`,
    endTimeUnixNano: `${Date.now()}000001`,
    attributes: Object.entries({
      "gen_ai.operation.name": "chat",
      "gen_ai.input.messages": JSON.stringify([said("system", system), said("user", "Where is my order?")]),
      "gen_ai.output.messages": JSON.stringify([said("assistant", "On its way.")]),
    }).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  }));
  const request = { resourceSpans: [{ scopeSpans: [{ spans }] }] };
  return {
    ids,
    body: type === PROTOBUF ? encodeProtobuf("TracesRequest", request) : Buffer.from(JSON.stringify(request)),
  };
}

/** Gives the answer as OTLP's JSON has it, whichever encoding it came in. */
export async function exportTo(address, key, body, headers = {}, path = "v1/traces") {
  const response = await fetch(`${address}/otlp/${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}`, "content-type": PROTOBUF, ...headers },
    body,
    duplex: "half",
  });
  const [type, bytes] = [response.headers.get("content-type"), Buffer.from(await response.arrayBuffer())];
  const answer =
    type === PROTOBUF ? decodeProtobuf(response.ok ? "TracesResponse" : "Status", bytes).toJSON() : JSON.parse(bytes);
  return { status: response.status, type, answer, retryAfter: response.headers.get("retry-after") };
}

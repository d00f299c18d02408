import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { deflateSync, gzipSync } from "node:zlib";
import { SpanStatusCode, trace, context as tracing } from "@opentelemetry/api";
import { OTLPLogExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { InMemoryLogRecordExporter, LoggerProvider, SimpleLogRecordProcessor } from "@opentelemetry/sdk-logs";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { expect, onTestFinished, test, vi } from "vitest";
import { AS_JSON, JSON_TYPE, PROTOBUF } from "#api/otlp/encodings";
import { decodeProtobuf } from "#api/otlp/protobuf";
import { LOGS, spansIn, TRACES } from "#api/otlp/signals";
import { storeTogether } from "#core/applications/traces";
import { ServiceBusyError } from "#core/base";
import { openTeam } from "#core/teams";
import { hostedService } from "../support/hosted.js";
import { batchOf, exportTo, field } from "../support/otlp-wire.js";

const resource = resourceFromAttributes({ "service.name": "shop" });
const [TRACE_ID, SPAN_ID] = ["0af7651916cd43dd8448eb211c80319c", "00f067aa0ba902b7"];

/** The body that a real exporter sends for these. */
async function sentBy(Exporter, items) {
  let body = null;
  const server = createServer(async (request, response) => {
    body = await buffer(request);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const exporter = new Exporter({ url: `http://127.0.0.1:${server.address().port}` });
  await new Promise((resolve) => exporter.export(items, resolve));
  return body;
}

test("every field that is read comes out the same from the real exporters' protobuf and JSON", async () => {
  const finished = new InMemorySpanExporter();
  const attributes = {
    text: "héllo 😀",
    empty: "",
    no: false,
    zero: 0,
    below: -3,
    big: 2 ** 40,
    half: 0.5,
    list: ["a"],
  };
  const provider = new NodeTracerProvider({
    resource,
    spanLimits: { attributeCountLimit: 8, eventCountLimit: 1 },
    spanProcessors: [new SimpleSpanProcessor(finished)],
  });
  const parent = trace.setSpanContext(tracing.active(), { traceId: TRACE_ID, spanId: SPAN_ID, traceFlags: 1 });
  const span = provider.getTracer("test").startSpan("chat", { attributes, startTime: [1798603596, 123783723] }, parent);
  span.setAttribute("ninth", 9).addEvent("dropped").addEvent("gen_ai.choice", { index: 0 }, [1798603596, 5]);
  span.addLink({ context: span.spanContext() }).setStatus({ code: SpanStatusCode.ERROR });
  span.end([1798603597, 1]);
  const expected = {
    kind: "span",
    traceId: TRACE_ID,
    spanId: span.spanContext().spanId,
    parentId: SPAN_ID,
    name: "chat",
    start: 1798603596123783723n,
    end: 1798603597000000001n,
    isError: true,
    attributes,
    droppedAttributes: 2,
    events: [{ name: "gen_ai.choice", time: 1798603596000000005n, attributes: { index: 0 } }],
    resource: { "service.name": "shop" },
  };
  const spans = finished.getFinishedSpans();
  expect(spansIn(TRACES, decodeProtobuf("TracesRequest", await sentBy(ProtobufExporter, spans)))).toEqual([expected]);
  expect(spansIn(TRACES, AS_JSON.decode("TracesRequest", await sentBy(JsonExporter, spans)))).toEqual([expected]);

  const emitted = new InMemoryLogRecordExporter();
  const logger = new LoggerProvider({ resource, processors: [new SimpleLogRecordProcessor({ exporter: emitted })] });
  const body = { parts: [{ content: "Hi", index: 1 }] };
  logger.getLogger("test").emit({ eventName: "new", body, attributes, timestamp: [1798603596, 7], context: parent });
  logger.getLogger("test").emit({ attributes: { "event.name": "old" } });
  await logger.forceFlush();
  const logs = await sentBy(OTLPLogExporter, emitted.getFinishedLogRecords());
  expect(spansIn(LOGS, decodeProtobuf("LogsRequest", logs))).toMatchObject([
    { kind: "log", traceId: TRACE_ID, spanId: SPAN_ID, name: "new", end: 1798603596000000007n, attributes, body },
    { traceId: "", spanId: "", name: "old", body: null },
  ]);
});

test("JSON may have ids in capitals, numbers in either form, nulls and fields that are unknown", () => {
  const attributes = [
    { key: "__proto__", value: { intValue: "-7" } },
    { key: "odd", value: { doubleValue: "NaN" } },
    { key: "later", value: { newKindOfValue: 1 } },
  ];
  const span = { traceId: TRACE_ID.toUpperCase(), parentSpanId: "0".repeat(16), startTimeUnixNano: 5, attributes };
  const request = {
    future: [1],
    resourceSpans: [{ resource: null, scopeSpans: [{ spans: [{ ...span, name: null }] }] }],
  };
  const [read] = spansIn(TRACES, request);
  expect(read).toMatchObject({ traceId: TRACE_ID, parentId: "", name: "", start: 5n, end: 0n });
  expect(JSON.stringify(read.attributes)).toBe('{"__proto__":-7,"odd":null,"later":null}');
});

async function hostedExport() {
  const server = await hostedService();
  const team = await server.addTeam();
  const send = (body, headers, path) => exportTo(team.address, team.apiKey, body, headers, path);
  return { server, team, send };
}

test.each([PROTOBUF, JSON_TYPE])("%s is taken plain, compressed and in chunks, and answered in kind", async (type) => {
  const { server, team, send } = await hostedExport();
  const ways = [
    [(bytes) => bytes, { "content-type": `${type}; charset=utf-8` }],
    [gzipSync, { "content-type": type, "content-encoding": "gzip" }],
    [deflateSync, { "content-type": type, "content-encoding": "deflate" }],
    [(bytes) => ReadableStream.from([bytes.subarray(0, 9), bytes.subarray(9)]), { "content-type": type }],
  ];
  const ids = [];
  for (const [wrap, headers] of ways) {
    const batch = batchOf(1, { type });
    ids.push(...batch.ids);
    expect(await send(wrap(batch.body), headers)).toEqual({ status: 200, type, answer: {}, retryAfter: null });
  }
  for (const path of ["v1/traces", "v1/logs"])
    expect((await send(Buffer.alloc(0), { "content-type": type }, path)).status).toBe(200);

  const mixed = batchOf(3, { type, ids: [TRACE_ID, "0".repeat(32), "abcd"] });
  const { partialSuccess } = (await send(mixed.body, { "content-type": type })).answer;
  expect(partialSuccess).toEqual({ rejectedSpans: "2", errorMessage: expect.stringContaining("trace id of 16 bytes") });
  await server.service.idle();
  expect((await team.get("/traces")).items.map(({ id }) => id).sort()).toEqual([...ids, TRACE_ID].sort());
});

test("requests that arrive together share a transaction, and each hears only of its own rejected spans", async () => {
  const { server } = await hostedExport();
  const hosted = await openTeam(server.service, "acme");
  const transact = vi.spyOn(hosted.team.records, "transact");
  const spansOf = (...given) => spansIn(TRACES, decodeProtobuf("TracesRequest", batchOf(...given).body));
  const kept = { rejected: 0, why: null };
  expect(await Promise.all([1, 2].map((count) => storeTogether(hosted, spansOf(count))))).toEqual([kept, kept]);
  expect(transact).toHaveBeenCalledOnce();

  const tooLarge = Array.from({ length: 8 }, (_, index) => ({
    ...spansOf(1, { ids: [TRACE_ID], system: randomBytes(70_000).toString("base64").replace(/.{4}/g, "$& ") })[0],
    spanId: `${index + 1}`.repeat(16),
  }));
  const [large, small] = await Promise.all([tooLarge, spansOf(1)].map((spans) => storeTogether(hosted, spans)));
  expect([large.rejected > 0, large.why, small]).toEqual([true, expect.stringContaining(TRACE_ID), kept]);
});

test("Langfuse's SDK is taken at its own path, with the key as its secret key, which no other route takes", async () => {
  const { team, send } = await hostedExport();
  const basic = (key) => ({ authorization: `Basic ${btoa(`pk-lf-any:${key}`)}` });
  const { body, ids } = batchOf(1);
  const statusWith = async (key) => (await send(body, basic(key), "api/public/otel/v1/traces")).status;
  const keys = ["sk-lf-other", await team.keyFor("read-only"), await team.keyFor("agent")];
  expect(await Promise.all(keys.map(statusWith))).toEqual([401, 403, 200]);
  expect((await team.call("GET", `/traces/${ids[0]}`)).status).toBe(200);
  expect((await team.call("GET", "/traces", undefined, basic(team.apiKey))).status).toBe(401);
});

test("a bad request gets a Status that names the cause, in its own encoding", async () => {
  const { team, send } = await hostedExport();
  const json = { "content-type": JSON_TYPE };
  const inSpan = (span) => JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] });
  for (const [body, headers, status, code, cause] of [
    [batchOf(1).body.subarray(0, 50), {}, 400, 3, "not valid protobuf"],
    [field(1, "x"), { "content-encoding": "gzip" }, 400, 3, "not valid gzip"],
    [field(1, "x"), { "content-encoding": "zstd" }, 415, 3, "Content-Encoding"],
    ["", { authorization: "Bearer wrong" }, 401, 16, "valid key"],
    ["", { authorization: `Bearer ${await team.keyFor("read-only")}` }, 403, 7, "the role agent"],
    ['{"resourceSpans":', json, 400, 3, "not valid JSON"],
    ["[]", json, 400, 3, "it must be an object"],
    [inSpan({ attributes: {} }), json, 400, 3, "attributes must be a list"],
    [inSpan({ endTimeUnixNano: "noon" }), json, 400, 3, "endTimeUnixNano must be a whole number"],
  ]) {
    const [type, answer] = [headers["content-type"] ?? PROTOBUF, { code, message: expect.stringContaining(cause) }];
    expect(await send(body, headers)).toMatchObject({ status, type, answer });
  }
  expect(await send("{}", { "content-type": "text/plain" })).toMatchObject({ status: 415, type: JSON_TYPE });

  await team.call("PATCH", "", { requestsPerMinute: 1 });
  // Of three, two fall in one minute.
  const refused = [await send(""), await send(""), await send("")].find(({ status }) => status !== 200);
  expect(refused).toMatchObject({ status: 429, answer: { code: 8 }, retryAfter: expect.stringMatching(/^\d+$/) });
});

test.each([new ServiceBusyError("Throttled."), new Error("disk I/O error in /data")])(
  "when storage fails with %s the answer is 503, and the batch is stored when it is sent again",
  async (failure) => {
    const { server, team, send } = await hostedExport();
    const { body, ids } = batchOf(1);
    const teamOf = server.service.team.bind(server.service);
    const broken = vi.spyOn(server.service, "team").mockImplementation((...given) => {
      const ports = teamOf(...given);
      const transact = (writes) =>
        writes[0]?.collection === "rate" ? ports.records.transact(writes) : Promise.reject(failure);
      return { ...ports, records: Object.create(ports.records, { transact: { value: transact } }) };
    });
    const refused = await send(body);
    expect(refused).toMatchObject({ status: 503, answer: { code: 14, message: expect.not.stringContaining("/data") } });
    expect(server.faults.splice(0)).toEqual([failure]);
    broken.mockRestore();
    expect((await send(body)).status).toBe(200);
    expect((await team.call("GET", `/traces/${ids[0]}`)).status).toBe(200);
  },
);

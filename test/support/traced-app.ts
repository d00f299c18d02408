import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { context, trace } from "@opentelemetry/api";
import { OTLPLogExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateObject, generateText, stepCountIs, streamText, tool } from "ai";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { serve } from "./server.js";

const SYSTEM = "You are a support agent.";
const REPLY = "Order A1 has shipped.";
const PROMPT = "Where are A1 and B2? I am ann@example.com.";

const OPENING = [
  { type: "context", text: SYSTEM },
  { type: "user", text: "Where are A1 and B2? I am [EMAIL]." },
];
const WITH_TOOLS = [
  ...OPENING,
  { type: "tool", text: "get_order: id: A1", outcome: "ok", result: '{"status":"shipped"}' },
  { type: "tool", text: "get_order: id: B2", outcome: "failed", result: "No such order" },
  { type: "assistant", text: REPLY },
];

const tools = {
  get_order: tool({
    inputSchema: z.object({ id: z.string() }),
    execute: async ({ id }) => (id === "A1" ? { status: "shipped" } : Promise.reject(new Error("No such order"))),
  }),
};
const loop = { tools, stopWhen: stepCountIs(3) };

/** Each way to call a model, with the steps that Darwin should read. */
const WAYS = {
  text: { steps: WITH_TOOLS, run: (options) => generateText({ ...options, ...loop }) },
  stream: { steps: WITH_TOOLS, run: (options) => streamText({ ...options, ...loop }).consumeStream() },
  object: {
    steps: [...OPENING, { type: "assistant", text: '{"status":"shipped"}' }],
    run: (options) => generateObject({ ...options, schema: z.object({ status: z.string() }) }),
  },
};

/** Asks for both orders at once, and then answers. */
function scriptedAnswer({ body }) {
  const calls = ["A1", "B2"].map((id, index) => ({
    ...{ index, id, type: "function" },
    function: { name: "get_order", arguments: JSON.stringify({ id }) },
  }));
  const isAsking = body.tools && body.messages.at(-1).role === "user";
  const message = isAsking ? { tool_calls: calls } : { content: body.tools ? REPLY : '{"status":"shipped"}' };
  const choices = [
    { index: 0, [body.stream ? "delta" : "message"]: message, finish_reason: isAsking ? "tool_calls" : "stop" },
  ];
  if (!body.stream) return { body: { choices } };
  return {
    headers: { "content-type": "text/event-stream" },
    body: `data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`,
  };
}

/** An application on the real Vercel AI SDK and OpenTelemetry's real exporters. `address` is its team's. */
export async function tracedApp(address, apiKey) {
  const { url } = await serve(scriptedAnswer);
  const model = createOpenAICompatible({ name: "scripted", baseURL: url, supportsStructuredOutputs: true })("model");
  const resource = resourceFromAttributes({ "service.name": "shop" });
  const to = (signal, compression) => ({
    url: `${address}/otlp/v1/${signal}`,
    headers: { authorization: `Bearer ${apiKey}` },
    compression,
  });
  // The SDK's spans have their parents only with the process's context manager.
  new NodeTracerProvider().register({ propagator: null });
  onTestFinished(() => {
    context.disable();
    trace.disable();
  });
  return {
    /** Gives the trace's id, its span's context, and the steps that it should have. */
    async chat(way, encoding, compression) {
      const exporter = new { json: JsonExporter, protobuf: ProtobufExporter }[encoding](to("traces", compression));
      // In several requests, as a long chat's spans are sent.
      const spanProcessors = [new BatchSpanProcessor(exporter, { maxExportBatchSize: 2 })];
      const provider = new NodeTracerProvider({ resource, spanProcessors });
      const tracer = provider.getTracer("shop");
      const telemetry = { isEnabled: true, tracer, metadata: { sessionId: "s1" } };
      const root = tracer.startSpan("POST /chat");
      const within = trace.setSpan(context.active(), root);
      await context.with(within, () =>
        WAYS[way].run({ model, system: SYSTEM, prompt: PROMPT, experimental_telemetry: telemetry }),
      );
      root.end();
      await provider.shutdown();
      return { id: root.spanContext().traceId, within, steps: WAYS[way].steps };
    },
    async rate({ within }, score) {
      const exporter = new OTLPLogExporter(to("logs", "gzip"));
      const provider = new LoggerProvider({ resource, processors: [new BatchLogRecordProcessor({ exporter })] });
      const attributes = { "gen_ai.evaluation.name": "thumbs", "gen_ai.evaluation.score.value": score };
      provider.getLogger("shop").emit({ eventName: "gen_ai.evaluation.result", attributes, context: within });
      await provider.shutdown();
    },
  };
}

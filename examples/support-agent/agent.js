// A shop's support agent. Darwin gives it its prompt and its guards, and is sent its traces.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateText, stepCountIs, tool } from "ai";
import { Darwin } from "darwin-loop/client";
import { z } from "zod";

export const darwin = new Darwin();

export const tracing = new NodeTracerProvider({
  resource: resourceFromAttributes({ "service.name": "support-agent" }),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter(darwin.exporterOptions()))],
});
tracing.register();

const model = createOpenAICompatible({
  name: "openai",
  baseURL: process.env.OPENAI_BASE_URL || "https://api.openai.com/v1",
  apiKey: process.env.OPENAI_API_KEY,
})(process.env.OPENAI_MODEL ?? "");

const FALLBACK = "You answer the customers of {{shop}}. Be brief, and promise nothing.";
const HAND_OVER = "I can't help with that here, so I have passed it to a colleague.";
const ORDERS = new Map([
  [1001, "Order 1001, a blue teapot for £38, has shipped and arrives on Friday."],
  [1002, "Order 1002, an oak bookshelf for £240, was delivered on Monday."],
]);

function toolsFor(skill) {
  const guarded = (name, run) => (input) => {
    const { ok, broken } = skill.checkCall(name, input);
    // The SDK gives the error to the model, which can then do what the rule says.
    if (!ok) throw new Error(broken.map(({ rule }) => rule).join("\n"));
    return run(input);
  };
  return {
    findOrder: tool({
      description: "Look up an order by its number.",
      inputSchema: z.object({ order: z.int() }),
      execute: guarded("findOrder", ({ order }) => ORDERS.get(order) ?? "There is no such order."),
    }),
    refund: tool({
      description: "Refund an amount, in pounds, on an order.",
      inputSchema: z.object({ order: z.int(), amount: z.number() }),
      execute: guarded("refund", ({ order, amount }) => `Refunded £${amount} on order ${order}.`),
    }),
  };
}

/** Answers one message, and adds the turn to `history`. Feedback on the reply needs the trace's id. */
export function answer({ session, plan, history, message }) {
  return tracing.getTracer("support-agent").startActiveSpan("turn", async (span) => {
    try {
      const variables = { shop: "Fern & Kettle", plan };
      const skill = await darwin.skill("support", { session, variables, fallback: FALLBACK });
      const asked = { role: "user", content: message };
      const { text, steps, response } = await generateText({
        model,
        system: skill.text,
        messages: [...history, asked],
        tools: toolsFor(skill),
        // A small model never thinks of a tool by itself.
        prepareStep: ({ stepNumber }) =>
          stepNumber === 0 && /\b\d{4}\b/.test(message) ? { toolChoice: { type: "tool", toolName: "findOrder" } } : {},
        stopWhen: stepCountIs(5),
        experimental_telemetry: { isEnabled: true, metadata: skill.metadata },
      });
      const { ok, broken } = skill.checkReply(text);
      history.push(asked, ...(ok ? response.messages : [{ role: "assistant", content: HAND_OVER }]));
      return {
        reply: ok ? text : HAND_OVER,
        trace: span.spanContext().traceId,
        version: skill.version,
        canary: skill.canary,
        tools: steps.flatMap(({ toolCalls }) => toolCalls.map(({ toolName }) => toolName)),
        stoppedBy: broken.map(({ id }) => id),
      };
    } finally {
      span.end();
    }
  });
}

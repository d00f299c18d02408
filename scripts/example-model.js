// Serves a local model as OpenAI's chat API, so that the example application needs no account and no code of its own for it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { getLlama, LlamaChat, LlamaLogLevel } from "node-llama-cpp";
import pLimit from "p-limit";
import { findWeights } from "#models/local/weights";

const REPLY_TOKENS = 200;

/** Gives the API's address. The model calls a tool only when the request names one, and then writes its input. */
export async function serveLocalModel(id, context) {
  const modelPath = await findWeights(id, context);
  const gpu = process.platform === "darwin" ? "auto" : false;
  const llama = await getLlama({ gpu, build: "never", logLevel: LlamaLogLevel.error });
  const threads = Math.min(llama.cpuMathCores, availableParallelism());
  const memory = await (await llama.loadModel({ modelPath })).createContext({ contextSize: { max: 4096 }, threads });
  const chat = new LlamaChat({ contextSequence: memory.getSequence() });

  async function complete({ messages, tools = [], tool_choice: choice }) {
    const tool = tools.find((each) => each.function.name === choice?.function?.name)?.function;
    const history = [...messages.flatMap(itemsOf), { type: "model", response: [] }];
    const grammar = tool && (await llama.createGrammarForJsonSchema(tool.parameters));
    const { response } = await chat.generateResponse(history, { maxTokens: REPLY_TOKENS, temperature: 0, grammar });
    if (!tool) return { message: { role: "assistant", content: response }, finish_reason: "stop" };
    const call = { id: randomUUID(), type: "function", function: { name: tool.name, arguments: response } };
    return { message: { role: "assistant", tool_calls: [call] }, finish_reason: "tool_calls" };
  }

  const inTurn = pLimit(1);
  const app = new Hono().post("/chat/completions", async (c) =>
    c.json({ choices: [await inTurn(complete, await c.req.json())] }),
  );
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** A small model has no role for a tool, and uses a result best when the question follows it. */
function itemsOf({ role, content }, at, messages) {
  if (role === "assistant") return content ? [{ type: "model", response: [content] }] : [];
  if (role !== "tool") return [{ type: role, text: content }];
  const question = messages.slice(0, at).findLast((each) => each.role === "user").content;
  return [{ type: "user", text: `Facts: ${content}\n\nAnswer from those facts: ${question}` }];
}

import { availableParallelism } from "node:os";
import type { Llama, LlamaChat } from "node-llama-cpp";
import {
  InterruptedError,
  type ModelReply,
  ModelReplyError,
  type ModelRequest,
  ModelUnavailableError,
  NoModelError,
} from "#core/base";
import { oneLine, shorten } from "#core/text";
import { type Provider, rootCause } from "../remote.js";
import type { LocalContext } from "./cache.js";
import { loadRuntime } from "./runtime.js";
import { findWeights } from "./weights.js";

export const DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct";

const MAX_CONTEXT_TOKENS = 8192;
/** Room for the chat template's own tokens. */
const TEMPLATE_TOKENS = 64;
/** The default model, if it hasn't stopped by now, is repeating itself at a few dozen tokens a second. */
const DEFAULT_MODELS_REPLY_TOKENS = 400;

/** An open model run in this process by llama.cpp, always taking the likeliest token. */
export function localModel(id: string, context: LocalContext): Provider {
  const name = `local:${id}`;
  const longestReply = name === DEFAULT_MODEL ? DEFAULT_MODELS_REPLY_TOKENS : MAX_CONTEXT_TOKENS;
  let llama: Llama | undefined;
  let loading: Promise<LlamaChat> | undefined;

  async function load(): Promise<LlamaChat> {
    try {
      const modelPath = await findWeights(id, context);
      const runtime = await loadRuntime(context);
      const gpu = process.platform === "darwin" ? "auto" : false;
      llama = await runtime.getLlama({
        gpu,
        build: "never",
        maxThreads: availableParallelism(),
        logLevel: runtime.LlamaLogLevel.error,
        progressLogs: false,
      });
      const model = await llama.loadModel({ modelPath });
      const memory = await model.createContext({
        contextSize: { max: MAX_CONTEXT_TOKENS },
        threads: Math.min(llama.cpuMathCores, availableParallelism()),
      });
      return new runtime.LlamaChat({ contextSequence: memory.getSequence() });
    } catch (error) {
      if (context.signal.aborted) throw new InterruptedError();
      const message = `${name} is not available: ${shorten(oneLine(rootCause(error)), 300)}.`;
      if (name !== DEFAULT_MODEL) throw new ModelUnavailableError(message);
      context.progress.warn(`${message} Carrying on with no model; set DARWIN_MODEL to use another.`);
      throw new NoModelError("No model could be had.");
    }
  }

  const loaded = (): Promise<LlamaChat> => {
    loading ??= load();
    return loading;
  };

  return {
    name,
    endpoint: "in process",
    deterministic: true,
    concurrency: 1,
    maxTokens: longestReply,
    async ready() {
      await loaded();
    },
    complete: async (request) =>
      generate(await loaded(), { ...request, maxTokens: Math.min(request.maxTokens, longestReply) }),
    close: async () => llama?.dispose(),
  };
}

async function generate(chat: LlamaChat, { system, user, maxTokens, signal }: ModelRequest): Promise<ModelReply> {
  const promptTokens = chat.model.tokenize(system).length + chat.model.tokenize(user).length;
  // Past its context the runtime would drop the start of the skill in silence.
  const room = chat.context.contextSize - promptTokens - TEMPLATE_TOKENS;
  if (room <= 0)
    throw new ModelReplyError(`the prompt has ${promptTokens} tokens and the model reads ${chat.context.contextSize}`);
  const { response, metadata } = await chat.generateResponse(
    [
      { type: "system", text: system },
      { type: "user", text: user },
      { type: "model", response: [] },
    ],
    { maxTokens: Math.min(maxTokens, room), temperature: 0, signal },
  );
  return {
    text: response,
    incomplete: metadata.stopReason === "maxTokens" ? "max_tokens" : null,
    tokens: promptTokens + chat.model.tokenize(response).length,
  };
}

import { getLlama, LlamaChat, LlamaLogLevel } from "node-llama-cpp";
import pLimit from "p-limit";
import { estimateTokens } from "#core/text";
import { commandModel } from "#local/command/command-model";
import { findWeights } from "#models/local/weights";
import { inTempFolder } from "../folders.js";

/**
 * @typedef {{ system: string, user: string }} Request
 * @typedef {{ text: string, capped: boolean, promptTokens: number, replyTokens: number }} Reply
 * @typedef {(request: Request) => Promise<Reply>} Generate
 */

const CONTEXT_TOKENS = 4096;
/** Optimisers go back and forth between a few skills, and reading a long one again takes longer than a reply. */
const SKILLS_KEPT_READ = 6;
const REFLECTION_SECONDS = 1800;

const context = {
  env: process.env,
  progress: { update() {}, warn: console.error },
  signal: new AbortController().signal,
};

/**
 * A greedy model that answers one request at a time. It loads on first use, so a cached run loads nothing.
 * Darwin's own local provider would take every core.
 * @param {string} id A Hugging Face id or a .gguf file.
 * @param {{ threads: number, maxTokens: number }} settings
 * @returns {Generate}
 */
export function localModel(id, { threads, maxTokens }) {
  const inTurn = pLimit(1);
  /** @type {import("node-llama-cpp").LlamaModel | undefined} */
  let model;
  /** @type {{ system: string, chat: LlamaChat }[]} The last used is last. */
  const chats = [];

  /** @param {string} system */
  async function chatFor(system) {
    const known = chats.findIndex((each) => each.system === system);
    const isReused = known >= 0 || chats.length === SKILLS_KEPT_READ;
    model ??= await load(id);
    const chat = isReused ? chats.splice(Math.max(known, 0), 1)[0].chat : await openChat(model, threads);
    chats.push({ system, chat });
    return chat;
  }

  return (request) => inTurn(async () => generate(await chatFor(request.system), request, maxTokens));
}

/** @param {string} id */
async function load(id) {
  const llama = await getLlama({ gpu: false, build: "never", maxThreads: 0, logLevel: LlamaLogLevel.error });
  return llama.loadModel({ modelPath: await findWeights(id, context) });
}

/** @param {import("node-llama-cpp").LlamaModel} model @param {number} threads */
async function openChat(model, threads) {
  const own = await model.createContext({ contextSize: CONTEXT_TOKENS, threads, flashAttention: true });
  return new LlamaChat({ contextSequence: own.getSequence() });
}

/** @param {LlamaChat} chat @param {Request} request @param {number} maxTokens @returns {Promise<Reply>} */
async function generate(chat, { system, user }, maxTokens) {
  const { response, metadata } = await chat.generateResponse(
    [
      { type: "system", text: system },
      { type: "user", text: user },
      { type: "model", response: [] },
    ],
    { maxTokens, temperature: 0, contextShift: { strategy: refuseToForget } },
  );
  return {
    text: response,
    capped: metadata.stopReason === "maxTokens",
    promptTokens: chat.model.tokenize(`${system}\n${user}`).length,
    replyTokens: chat.model.tokenize(response).length,
  };
}

/** Past its context the runtime would drop part of the prompt in silence. @returns {never} */
function refuseToForget() {
  throw new Error(`A prompt and its reply need more than ${CONTEXT_TOKENS} tokens.`);
}

/**
 * A `command:` model, run as Darwin runs one that may only read and answer. Its tokens are estimated from the two texts.
 * @param {string} line
 * @param {string} run The command finds it in BENCH_RUN.
 * @returns {Generate}
 */
export const commandReflector =
  (line, run) =>
  ({ system, user }) =>
    inTempFolder(async (folder) => {
      const model = commandModel(line, folder, { ...context, env: { ...process.env, BENCH_RUN: run } });
      const limits = { maxTokens: Infinity, seconds: REFLECTION_SECONDS, signal: context.signal };
      const { text } = await model.complete({ system, user, withoutTools: true, ...limits });
      return { text, capped: false, promptTokens: estimateTokens(system + user), replyTokens: estimateTokens(text) };
    });

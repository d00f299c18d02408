import { z } from "zod";
import {
  type ModelReply,
  ModelReplyError,
  type ModelRequest,
  ModelUnavailableError,
  RequestAdjustedError,
  retryAfter,
  type Secrets,
} from "#core/base";
import { parseJson } from "#core/text";
import {
  brokenStream,
  connectionError,
  errorInStream,
  type Provider,
  REMOTE,
  refusesStreams,
  statusError,
} from "./remote.js";
import { eventsIn, readBody, withTimeLimits } from "./transport.js";

const OPENAI = "https://api.openai.com/v1";
const STREAMED = { stream: true, stream_options: { include_usage: true } };
const WHOLE = ["stop", "eos", "eos_token", "end_turn", "stop_sequence"];

const Content = z.union([
  z.string(),
  z
    .array(z.object({ type: z.string(), text: z.string().optional() }))
    .transform((parts) => parts.map(({ type, text }) => (type === "text" ? text : "")).join("")),
]);
const Message = z.object({ content: Content.nullish(), refusal: z.string().nullish() });
const Choice = z.object({ message: Message, finish_reason: z.string().nullish() });
const Usage = z.object({ prompt_tokens: z.number().nullish(), completion_tokens: z.number().nullish() }).nullish();
const Completion = z.object({ choices: z.tuple([Choice], Choice), usage: Usage });
type Completion = z.infer<typeof Completion>;
const Chunk = z.object({
  choices: z.array(z.object({ delta: Message.nullish(), finish_reason: z.string().nullish() })).nullish(),
  usage: Usage,
});
const Failure = z.object({
  error: z.union([z.string().transform((message) => ({ message })), z.looseObject({ message: z.string() })]),
});
const HINT = "Check the model's name, OPENAI_API_KEY and OPENAI_BASE_URL.";

/** Chat completions, as OpenAI and the many compatible servers offer them. OpenAI's own SDK needs a newer Node. */
export function openAiModel(id: string, baseUrl: string | undefined, secrets: Secrets): Provider {
  const name = `openai:${id}`;
  const endpoint = (baseUrl || OPENAI).replace(/\/+$/, "");
  // OpenAI's newer models refuse `max_tokens`, and some compatible servers ignore its successor.
  let form = { limitField: endpoint === OPENAI ? "max_completion_tokens" : "max_tokens", streams: true };

  async function post(
    { system, user, maxTokens }: ModelRequest,
    { limitField, streams }: typeof form,
    signal: AbortSignal,
    onData: () => void,
  ): Promise<{ status: number; headers: Headers; body: string }> {
    const key = await secrets.get("OPENAI_API_KEY");
    const messages = [
      { role: "system", content: system },
      { role: "user", content: user },
    ];
    try {
      const response = await fetch(`${endpoint}/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
        body: JSON.stringify({ model: id, messages, [limitField]: maxTokens, ...(streams && STREAMED) }),
        signal,
      });
      return { status: response.status, headers: response.headers, body: await readBody(name, response.body, onData) };
    } catch (error) {
      throw connectionError(name, endpoint, error);
    }
  }

  return {
    ...REMOTE,
    name,
    endpoint,
    async ready() {
      if (endpoint === OPENAI && !(await secrets.get("OPENAI_API_KEY"))) {
        throw new ModelUnavailableError(`${name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server.`);
      }
    },
    async complete(request) {
      const sent = form;
      const { status, headers, body } = await withTimeLimits(name, request, (...limits) =>
        post(request, sent, ...limits),
      );
      if (status < 300) return replyFrom(name, body);
      const failure = Failure.safeParse(parseJson(body)).data?.error;
      const detail = failure?.message ?? body;
      if (
        status === 400 &&
        sent.limitField === "max_tokens" &&
        detail.includes("max_completion_tokens") &&
        detail.includes("max_tokens")
      ) {
        form = { ...form, limitField: "max_completion_tokens" };
        throw new RequestAdjustedError(`${name} refused max_tokens`);
      }
      if (sent.streams && refusesStreams(status, detail)) {
        form = { ...form, streams: false };
        throw new RequestAdjustedError(`${name} refused to stream`);
      }
      const retryAfterMs = retryAfter((header) => headers.get(header));
      throw statusError(name, { status, detail, codes: JSON.stringify(failure), retryAfterMs }, HINT);
    },
  };
}

/** Some servers leave a reasoning model's thoughts in front of its reply. Their template may hold the opening tag. */
const THOUGHTS = /^\s*<think>[\s\S]*?<\/think>\s*|^(?![\s\S]*<think>)[\s\S]*?<\/think>\r?\n\s*/;

function replyFrom(name: string, body: string): ModelReply {
  const events = eventsIn(body);
  const completion = events.length > 0 ? gather(name, events) : Completion.safeParse(parseJson(body)).data;
  if (completion === undefined) throw new ModelReplyError(`${name} did not answer with a chat completion`);
  const {
    choices: [{ message, finish_reason: finish }],
    usage,
  } = completion;
  return {
    text: (message.content ?? "").replace(THOUGHTS, ""),
    incomplete: message.refusal ? "refusal" : finish && !WHOLE.includes(finish) ? finish : null,
    tokens: (usage?.prompt_tokens ?? 0) + (usage?.completion_tokens ?? 0),
  };
}

function gather(name: string, events: readonly string[]): Completion {
  const message = { content: "", refusal: "" };
  let finish: string | undefined;
  let usage: Completion["usage"];
  for (const data of events.filter((each) => each !== "[DONE]")) {
    const json = parseJson(data);
    const [chunk, failure] = [Chunk.safeParse(json).data, Failure.safeParse(json).data];
    if (failure) throw errorInStream(name, failure.error.message, JSON.stringify(failure.error), HINT);
    if (chunk === undefined) throw brokenStream(name, "an event can't be read");
    const choice = chunk.choices?.[0];
    message.content += choice?.delta?.content ?? "";
    message.refusal += choice?.delta?.refusal ?? "";
    finish = choice?.finish_reason || finish;
    usage = chunk.usage ?? usage;
  }
  if (finish === undefined && !events.includes("[DONE]")) throw brokenStream(name);
  return { choices: [{ message, finish_reason: finish }], usage };
}

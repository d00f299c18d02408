import { z } from "zod";
import {
  type ModelReply,
  ModelReplyError,
  ModelUnavailableError,
  RequestAdjustedError,
  type Secrets,
} from "#core/base";
import { parseJson } from "#core/text";
import { eventsIn, hostedModel, readBody } from "./hosted-model.js";
import { ENDED_EARLY, type Refusal, UNREADABLE_EVENT } from "./refusals.js";
import type { Provider } from "./remote.js";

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
type Usage = z.infer<typeof Usage>;
const Completion = z.object({ choices: z.tuple([Choice], Choice), usage: Usage });
const Chunk = z.object({
  choices: z.array(z.object({ delta: Message.nullish(), finish_reason: z.string().nullish() })).nullish(),
  usage: Usage,
});
const Failure = z.object({
  error: z.union([z.string().transform((message) => ({ message })), z.looseObject({ message: z.string() })]),
});

/**
 * Chat completions, as OpenAI and the many compatible servers offer them. OpenAI's SDK doesn't suit those servers: it
 * drops an error body that has no `error` field, and hides their keep-alives.
 */
export function openAiModel(id: string, baseUrl: string | undefined, secrets: Secrets): Provider {
  const name = `openai:${id}`;
  const endpoint = (baseUrl || OPENAI).replace(/\/+$/, "");
  // OpenAI's newer models refuse `max_tokens`, and some compatible servers ignore its successor.
  let limitField = endpoint === OPENAI ? "max_completion_tokens" : "max_tokens";
  return hostedModel({
    name,
    endpoint,
    hint: "Check the model's name, OPENAI_API_KEY and OPENAI_BASE_URL.",
    async ready() {
      if (endpoint === OPENAI && !(await secrets.get("OPENAI_API_KEY"))) {
        throw new ModelUnavailableError(`${name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server.`);
      }
    },
    async send({ system, user, maxTokens, signal, stream, onData }) {
      const key = await secrets.get("OPENAI_API_KEY");
      const sentField = limitField;
      const messages = [
        { role: "system", content: system },
        { role: "user", content: user },
      ];
      const response = await fetch(`${endpoint}/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
        body: JSON.stringify({ model: id, messages, [sentField]: maxTokens, ...(stream && STREAMED) }),
        signal,
      });
      const { ok, status, headers } = response;
      const body = await readBody(name, response.body, onData);
      if (ok) return answerIn(name, body);
      const failure = Failure.safeParse(parseJson(body)).data?.error;
      const detail = failure?.message ?? body;
      const namesBothFields = detail.includes("max_completion_tokens") && detail.includes("max_tokens");
      if (status === 400 && sentField === "max_tokens" && namesBothFields) {
        limitField = "max_completion_tokens";
        throw new RequestAdjustedError(`${name} refused max_tokens`);
      }
      return { status, detail, codes: JSON.stringify(failure), header: (field) => headers.get(field) };
    },
  });
}

/** Some servers leave a reasoning model's thoughts in front of its reply. Their template may hold the opening tag. */
const THOUGHTS = /^\s*<think>[\s\S]*?<\/think>\s*|^(?![\s\S]*<think>)[\s\S]*?<\/think>\r?\n\s*/;

function answerIn(name: string, body: string): ModelReply | Refusal {
  const events = eventsIn(body);
  if (events.length > 0) return gather(events);
  const completion = Completion.safeParse(parseJson(body)).data;
  if (completion === undefined) throw new ModelReplyError(`${name} did not answer with a chat completion`);
  return replyFrom(completion.choices[0], completion.usage);
}

function replyFrom({ message, finish_reason: finish }: z.infer<typeof Choice>, usage: Usage): ModelReply {
  return {
    text: (message.content ?? "").replace(THOUGHTS, ""),
    incomplete: message.refusal ? "refusal" : finish && !WHOLE.includes(finish) ? finish : null,
    tokens: (usage?.prompt_tokens ?? 0) + (usage?.completion_tokens ?? 0),
  };
}

function gather(events: readonly string[]): ModelReply | Refusal {
  const message = { content: "", refusal: "" };
  let finish: string | undefined;
  let usage: Usage;
  for (const data of events.filter((each) => each !== "[DONE]")) {
    const json = parseJson(data);
    const [chunk, failure] = [Chunk.safeParse(json).data, Failure.safeParse(json).data];
    if (failure) return { detail: failure.error.message, codes: JSON.stringify(failure.error) };
    if (chunk === undefined) return UNREADABLE_EVENT;
    const choice = chunk.choices?.[0];
    message.content += choice?.delta?.content ?? "";
    message.refusal += choice?.delta?.refusal ?? "";
    finish = choice?.finish_reason || finish;
    usage = chunk.usage ?? usage;
  }
  if (finish === undefined && !events.includes("[DONE]")) return ENDED_EARLY;
  return replyFrom({ message, finish_reason: finish }, usage);
}

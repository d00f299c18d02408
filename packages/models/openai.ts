import { z } from "zod";
import { ModelReplyError, ModelUnavailableError, RequestAdjustedError, type Secrets } from "#core/base";
import { parseJson } from "#core/text";
import { type RawReply, type Turn, textOfResult } from "./chat.js";
import { eventsIn, hostedModel, readBody } from "./hosted-model.js";
import { ENDED_EARLY, type Refusal, UNREADABLE_EVENT } from "./refusals.js";
import type { Provider } from "./remote.js";

const OPENAI = "https://api.openai.com/v1";
const STREAMED = { stream: true, stream_options: { include_usage: true } };
const WHOLE = ["stop", "eos", "eos_token", "end_turn", "stop_sequence"];
/**
 * Some thinking models want their thoughts back with the chat, and a stored chat has none. Each of these fields is sent
 * once a server has asked for it by name, since other servers refuse it.
 */
const THOUGHT_FIELDS = ["reasoning_content", "thought_signature"] as const;
type ThoughtField = (typeof THOUGHT_FIELDS)[number];
/** Google's value for a call that the model didn't make. */
const NO_SIGNATURE = { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } };

const Content = z.union([
  z.string(),
  z
    .array(z.object({ type: z.string(), text: z.string().optional() }))
    .transform((parts) => parts.map(({ type, text }) => (type === "text" ? text : "")).join("")),
]);
/** A call, or in a stream a piece of one. Some servers give the arguments as an object. */
const Piece = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z
    .object({
      name: z.string().nullish(),
      arguments: z.union([z.string(), z.looseObject({}).transform((input) => JSON.stringify(input))]).nullish(),
    })
    .nullish(),
});
type Piece = z.infer<typeof Piece>;
const Message = z.object({
  content: Content.nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(Piece).nullish(),
});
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
  let thoughtFields: readonly ThoughtField[] = [];
  return hostedModel({
    name,
    endpoint,
    hint: "Check the model's name, OPENAI_API_KEY and OPENAI_BASE_URL.",
    async ready() {
      if (endpoint === OPENAI && !(await secrets.get("OPENAI_API_KEY"))) {
        throw new ModelUnavailableError(`${name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server.`);
      }
    },
    async send({ system, turns, tools, maxTokens, signal, stream, onData }) {
      const key = await secrets.get("OPENAI_API_KEY");
      const [sentField, sentThoughts] = [limitField, thoughtFields];
      const messages = [
        { role: "system", content: system },
        ...turns.flatMap((turn) => messagesOf(turn, sentThoughts)),
      ];
      const offered = tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", function: tool })) };
      const response = await fetch(`${endpoint}/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
        body: JSON.stringify({ model: id, messages, ...offered, [sentField]: maxTokens, ...(stream && STREAMED) }),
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
      const wanted = THOUGHT_FIELDS.find((field) => detail.includes(field) && !sentThoughts.includes(field));
      if (status === 400 && turns.length > 1 && wanted) {
        thoughtFields = [...sentThoughts, wanted];
        throw new RequestAdjustedError(`${name} asked for ${wanted}`);
      }
      return { status, detail, codes: JSON.stringify(failure), header: (field) => headers.get(field) };
    },
  });
}

function messagesOf({ role, result, text, call }: Turn, thoughts: readonly ThoughtField[]): object[] {
  if (result) {
    const answer = { role: "tool", tool_call_id: result.id, content: textOfResult(result) };
    return text ? [answer, { role, content: text }] : [answer];
  }
  const toolCall = call && {
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.input) },
    ...(thoughts.includes("thought_signature") && NO_SIGNATURE),
  };
  // An empty one counts as missing.
  const reasoning = role === "assistant" && thoughts.includes("reasoning_content") && { reasoning_content: " " };
  return [{ role, content: call ? text || null : text, ...reasoning, ...(toolCall && { tool_calls: [toolCall] }) }];
}

/** Some servers leave a reasoning model's thoughts in front of its reply. Their template may hold the opening tag. */
const THOUGHTS = /^\s*<think>[\s\S]*?<\/think>\s*|^(?![\s\S]*<think>)[\s\S]*?<\/think>\r?\n\s*/;

function answerIn(name: string, body: string): RawReply | Refusal {
  const events = eventsIn(body);
  if (events.length > 0) return gather(events);
  const completion = Completion.safeParse(parseJson(body)).data;
  if (completion === undefined) throw new ModelReplyError(`${name} did not answer with a chat completion`);
  return replyFrom(completion.choices[0], completion.usage);
}

function replyFrom({ message, finish_reason: finish }: z.infer<typeof Choice>, usage: Usage): RawReply {
  return {
    text: (message.content ?? "").replace(THOUGHTS, ""),
    calls: (message.tool_calls ?? []).map((call) => ({
      name: call.function?.name ?? "",
      input: call.function?.arguments,
    })),
    incomplete: message.refusal ? "refusal" : finish && !WHOLE.includes(finish) ? finish : null,
    tokens: (usage?.prompt_tokens ?? 0) + (usage?.completion_tokens ?? 0),
  };
}

function gather(events: readonly string[]): RawReply | Refusal {
  const message = { content: "", refusal: "" };
  const pieces: Piece[] = [];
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
    pieces.push(...(choice?.delta?.tool_calls ?? []));
    finish = choice?.finish_reason || finish;
    usage = chunk.usage ?? usage;
  }
  if (finish === undefined && !events.includes("[DONE]")) return ENDED_EARLY;
  return replyFrom({ message: { ...message, tool_calls: joined(pieces) }, finish_reason: finish }, usage);
}

/** Some servers give all calls one index, or none, and some repeat the name and id in every piece. */
function joined(pieces: readonly Piece[]): Piece[] {
  const calls: (Piece & { function: { name: string; arguments: string } })[] = [];
  for (const { index, id, function: piece } of pieces) {
    const [name, text] = [piece?.name ?? "", piece?.arguments ?? ""];
    const open = calls.findLast((call) => call.index === index);
    const isAnother = (last: (typeof calls)[number]): boolean =>
      name !== "" && (id ? id !== last.id : parseJson(last.function.arguments) !== undefined);
    if (!open || isAnother(open)) calls.push({ index, id, function: { name, arguments: text } });
    else open.function = { name: open.function.name || name, arguments: open.function.arguments + text };
  }
  return calls;
}

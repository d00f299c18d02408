import { z } from "zod";
import { type ModelReply, ModelReplyError, ModelUnavailableError, type Secrets } from "#core/base";
import { parseJson } from "#core/text";
import { eventsIn, hostedModel, readBody } from "./hosted-model.js";
import { ENDED_EARLY, type Refusal, UNREADABLE_EVENT } from "./refusals.js";
import type { Provider } from "./remote.js";

const count = z.number().nullish();
const Usage = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
});
const Block = z.object({ type: z.string(), text: z.string().optional() });
const Message = z.object({ content: z.array(Block), stop_reason: z.string().nullable(), usage: Usage });
type Message = z.infer<typeof Message>;
const Failure = z.object({ error: z.looseObject({ message: z.string() }).optional() });
const StreamEvent = Failure.extend({
  message: z.object({ usage: Usage.optional() }).optional(),
  content_block: Block.optional(),
  delta: z.object({ text: z.string().optional(), stop_reason: z.string().nullish() }).optional(),
  usage: Usage.optional(),
});

export function anthropicModel(id: string, baseUrl: string | undefined, secrets: Secrets): Provider {
  const name = `anthropic:${id}`;
  const endpoint = baseUrl || "https://api.anthropic.com";
  return hostedModel({
    name,
    endpoint,
    hint: "Check the model's name and ANTHROPIC_API_KEY.",
    async ready() {
      if (!(await secrets.get("ANTHROPIC_API_KEY")))
        throw new ModelUnavailableError(`${name} needs ANTHROPIC_API_KEY.`);
    },
    async send({ system, user, maxTokens, signal, stream, onData }) {
      const { default: Anthropic, APIError } = await import("@anthropic-ai/sdk");
      const apiKey = await secrets.get("ANTHROPIC_API_KEY");
      // Without a time-out of its own, the SDK refuses a large max_tokens unless the reply is streamed.
      const client = new Anthropic({ apiKey, authToken: null, baseURL: endpoint, maxRetries: 0, timeout: 600_000 });
      try {
        // The SDK's own reader hides the pings that show a thinking model to be alive.
        const response = await client.messages
          .create(
            { model: id, system, messages: [{ role: "user", content: user }], max_tokens: maxTokens, stream },
            { signal },
          )
          .asResponse();
        const body = await readBody(name, response.body, onData);
        const events = eventsIn(body);
        if (events.length > 0) return gather(events);
        const message = Message.safeParse(parseJson(body)).data;
        if (message === undefined) throw new ModelReplyError(`${name} did not answer with a message`);
        return replyFrom(message);
      } catch (error) {
        if (!(error instanceof APIError) || typeof error.status !== "number") throw error;
        const { status, headers } = error;
        const failure = Failure.safeParse(error.error).data?.error;
        const detail = failure?.message ?? error.message.replace(/^\d+ /, "");
        return { status, detail, codes: JSON.stringify(failure), header: (key) => headers?.get(key) };
      }
    },
  });
}

function replyFrom({ content, stop_reason: reason, usage }: Message): ModelReply {
  return {
    text: content.map(({ type, text }) => (type === "text" ? text : "")).join(""),
    incomplete: reason === "end_turn" || reason === "stop_sequence" ? null : String(reason),
    tokens: Object.values(usage).reduce<number>((total, tokens) => total + (tokens ?? 0), 0),
  };
}

function gather(events: readonly string[]): ModelReply | Refusal {
  const whole: Message = { content: [], stop_reason: null, usage: {} };
  for (const data of events.filter((each) => each !== "[DONE]")) {
    const event = StreamEvent.safeParse(parseJson(data)).data;
    if (event === undefined) return UNREADABLE_EVENT;
    if (event.error) return { detail: event.error.message, codes: JSON.stringify(event.error) };
    if (event.content_block) whole.content.push(event.content_block);
    if (event.delta?.text) whole.content.push({ type: "text", text: event.delta.text });
    whole.stop_reason = event.delta?.stop_reason ?? whole.stop_reason;
    // The counts are running totals, and a later event gives null for those that it doesn't repeat.
    const counts = Object.entries(event.message?.usage ?? event.usage ?? {}).filter(([, tokens]) => tokens);
    Object.assign(whole.usage, Object.fromEntries(counts));
  }
  return whole.stop_reason === null ? ENDED_EARLY : replyFrom(whole);
}

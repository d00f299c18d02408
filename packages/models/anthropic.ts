import { z } from "zod";
import { ModelReplyError, ModelUnavailableError } from "#core/errors";
import type { Secrets } from "#core/ports";
import { connectionError, type Provider, REMOTE, statusError, withTimeLimit } from "./remote.js";

const count = z
  .number()
  .nullish()
  .transform((tokens) => tokens ?? 0);
const Message = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  stop_reason: z.string().nullable(),
  usage: z.object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
  }),
});

export function anthropicModel(id: string, baseUrl: string | undefined, secrets: Secrets): Provider {
  const name = `anthropic:${id}`;
  const endpoint = baseUrl || "https://api.anthropic.com";
  return {
    ...REMOTE,
    name,
    endpoint,
    async ready() {
      if (!(await secrets.get("ANTHROPIC_API_KEY")))
        throw new ModelUnavailableError(`${name} needs ANTHROPIC_API_KEY.`);
    },
    async complete({ system, user, maxTokens, signal: stop }) {
      const { default: Anthropic, APIError } = await import("@anthropic-ai/sdk");
      const apiKey = await secrets.get("ANTHROPIC_API_KEY");
      // Without a time-out of its own, the SDK refuses a large max_tokens unless the reply is streamed.
      const client = new Anthropic({ apiKey, authToken: null, baseURL: endpoint, maxRetries: 0, timeout: 600_000 });
      const answer = await withTimeLimit(name, stop, async (signal) => {
        try {
          return await client.messages.create(
            { model: id, system, messages: [{ role: "user", content: user }], max_tokens: maxTokens },
            { signal },
          );
        } catch (error) {
          if (!(error instanceof APIError) || typeof error.status !== "number")
            throw connectionError(name, endpoint, error);
          throw statusError(
            name,
            error.status,
            error.message.replace(/^\d+ /, ""),
            "Check the model's name and ANTHROPIC_API_KEY.",
          );
        }
      });
      const parsed = Message.safeParse(answer);
      if (!parsed.success) throw new ModelReplyError(`${name} did not answer with a message`);
      const { content, stop_reason: reason, usage } = parsed.data;
      return {
        text: content.map(({ type, text }) => (type === "text" ? text : "")).join(""),
        incomplete: reason === "end_turn" || reason === "stop_sequence" ? null : String(reason),
        tokens: Object.values(usage).reduce((total, tokens) => total + tokens),
      };
    },
  };
}

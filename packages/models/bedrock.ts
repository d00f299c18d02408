import type { BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import { z } from "zod";
import { type DarwinError, ModelBusyError, ModelUnavailableError, messageOf } from "#core/errors";
import { connectionError, type Provider, REMOTE, statusError, withTimeLimit } from "./remote.js";

const ServiceError = z.object({ $metadata: z.object({ httpStatusCode: z.number() }) });
const HINT =
  "Check the model's id, that it is an inference profile where one is needed, and that IAM allows both the profile and its models.";

/** Bedrock Converse. The SDK finds the region, credentials and endpoint in its usual places. */
export function bedrockModel(id: string, endpointUrl: string | undefined): Provider {
  const name = `bedrock:${id}`;
  const endpoint = endpointUrl || "Bedrock";
  let client: Promise<BedrockRuntimeClient> | undefined;

  async function connect(): Promise<BedrockRuntimeClient> {
    const sdk = await import("@aws-sdk/client-bedrock-runtime");
    const created = new sdk.BedrockRuntimeClient({ maxAttempts: 1, ...(endpointUrl ? { endpoint: endpointUrl } : {}) });
    await created.config.region().catch(() => {
      throw new ModelUnavailableError(`${name} needs a region: set AWS_REGION.`);
    });
    return created;
  }

  function translate(error: unknown): DarwinError {
    const kind = error instanceof Error ? error.name : "";
    const message = messageOf(error);
    if (/CredentialsProviderError|TokenProviderError/.test(kind))
      return new ModelUnavailableError(`${name} found no AWS credentials: ${message}`);
    const status = ServiceError.safeParse(error).data?.$metadata.httpStatusCode;
    if (status === undefined) return connectionError(name, endpoint, error);
    if (kind === "ModelErrorException") return new ModelBusyError(`${name} failed: ${message}`);
    // Bedrock answers 400 for a wrong model id too, which no other prompt would get past.
    if (status === 400 && /model identifier|inference profile|on-demand/i.test(message))
      return new ModelUnavailableError(`${name}: ${message} ${HINT}`);
    return statusError(name, status, `${kind}: ${message}`, HINT);
  }

  const connected = (): Promise<BedrockRuntimeClient> => {
    client ??= connect();
    return client;
  };

  return {
    ...REMOTE,
    name,
    endpoint,
    async ready() {
      await connected();
    },
    async complete({ system, user, maxTokens, signal }) {
      const { ConverseCommand } = await import("@aws-sdk/client-bedrock-runtime");
      // No temperature or topP: the newest models refuse them. Quota is reserved from maxTokens, so it is always set.
      const command = new ConverseCommand({
        modelId: id,
        system: [{ text: system }],
        messages: [{ role: "user", content: [{ text: user }] }],
        inferenceConfig: { maxTokens },
      });
      const bedrock = await connected();
      const { output, stopReason, usage } = await withTimeLimit(name, signal, (abortSignal) =>
        bedrock.send(command, { abortSignal }).catch((error: unknown) => {
          throw translate(error);
        }),
      );
      const counts = [
        usage?.inputTokens,
        usage?.outputTokens,
        usage?.cacheReadInputTokens,
        usage?.cacheWriteInputTokens,
      ];
      return {
        text: (output?.message?.content ?? []).map(({ text }) => text ?? "").join(""),
        incomplete: stopReason === "end_turn" || stopReason === "stop_sequence" ? null : String(stopReason),
        tokens: counts.reduce<number>((total, tokens) => total + (tokens ?? 0), 0),
      };
    },
    async close() {
      (await client?.catch(() => undefined))?.destroy();
    },
  };
}

import { Readable } from "node:stream";
import type { BedrockRuntimeClient, ConverseRequest } from "@aws-sdk/client-bedrock-runtime";
import { z } from "zod";
import {
  DarwinError,
  ModelBusyError,
  ModelReplyError,
  ModelUnavailableError,
  messageOf,
  RequestAdjustedError,
  retryAfter,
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
import { readBody, withTimeLimits } from "./transport.js";

const count = z.number().optional();
const Answer = z.object({
  output: z.object({ message: z.object({ content: z.array(z.object({ text: z.string().optional() })) }) }).optional(),
  stopReason: z.string(),
  usage: z
    .object({ inputTokens: count, outputTokens: count, cacheReadInputTokens: count, cacheWriteInputTokens: count })
    .optional(),
});
const JsonResponse = z.object({
  statusCode: z.literal(200),
  headers: z.object({ "content-type": z.string().includes("json") }),
  body: z.instanceof(Readable),
});
const ServiceError = z.object({
  $metadata: z.object({ httpStatusCode: z.number() }),
  $response: z.object({ headers: z.object({}).catchall(z.coerce.string()) }).optional(),
});
const HINT =
  "Check the model's id, that it is an inference profile where one is needed, and that IAM allows both the profile and its models.";

/** Bedrock Converse. The SDK finds the region, credentials and endpoint in its usual places. */
export function bedrockModel(id: string, endpointUrl: string | undefined): Provider {
  const name = `bedrock:${id}`;
  const endpoint = endpointUrl || "Bedrock";
  let client: Promise<BedrockRuntimeClient> | undefined;
  let streams = true;

  async function connect(): Promise<BedrockRuntimeClient> {
    const sdk = await import("@aws-sdk/client-bedrock-runtime");
    const created = new sdk.BedrockRuntimeClient({ maxAttempts: 1, ...(endpointUrl ? { endpoint: endpointUrl } : {}) });
    await created.config.region().catch(() => {
      throw new ModelUnavailableError(`${name} needs a region: set AWS_REGION.`);
    });
    return created;
  }

  function translate(error: unknown, wasStreamed: boolean): DarwinError {
    if (error instanceof DarwinError) return error;
    const kind = error instanceof Error ? error.name : "";
    const message = messageOf(error);
    if (/CredentialsProviderError|TokenProviderError/.test(kind))
      return new ModelUnavailableError(`${name} found no AWS credentials: ${message}`);
    const { $metadata, $response } = ServiceError.safeParse(error).data ?? {};
    const status = $metadata?.httpStatusCode;
    if (status === undefined && !kind.endsWith("Exception")) return connectionError(name, endpoint, error);
    if (status === undefined || status === 200) return errorInStream(name, message, kind, HINT);
    // Streaming has a permission of its own, some models lack it, and a proxy may not know its address.
    const cannotStream =
      refusesStreams(status, message) ||
      (status === 403 && message.includes("InvokeModelWithResponseStream")) ||
      (status === 404 && kind !== "ResourceNotFoundException");
    if (wasStreamed && cannotStream) {
      streams = false;
      return new RequestAdjustedError(`${name} refused to stream`);
    }
    if (kind === "ModelErrorException") return new ModelBusyError(`${name} failed: ${message}`);
    const retryAfterMs = retryAfter((header) => $response?.headers[header]);
    return statusError(name, { status, detail: `${kind}: ${message}`, retryAfterMs }, HINT);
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
    async complete({ system, user, maxTokens, signal, onQuiet }) {
      // No temperature or topP: the newest models refuse them. Quota is reserved from maxTokens, so it is always set.
      const request: ConverseRequest = {
        modelId: id,
        system: [{ text: system }],
        messages: [{ role: "user", content: [{ text: user }] }],
        inferenceConfig: { maxTokens },
      };
      const [bedrock, isStreamed] = [await connected(), streams];
      const answer = await withTimeLimits(name, { signal, onQuiet }, (abortSignal, onData) =>
        (isStreamed
          ? converseStream(name, bedrock, request, abortSignal, onData)
          : converse(bedrock, request, abortSignal)
        ).catch((error: unknown) => {
          throw translate(error, isStreamed);
        }),
      );
      const parsed = Answer.safeParse(answer);
      if (!parsed.success) throw new ModelReplyError(`${name} did not answer with a message`);
      const { output, stopReason, usage = {} } = parsed.data;
      return {
        text: (output?.message.content ?? []).map(({ text }) => text ?? "").join(""),
        incomplete: stopReason === "end_turn" || stopReason === "stop_sequence" ? null : stopReason,
        tokens: Object.values(usage).reduce<number>((total, tokens) => total + (tokens ?? 0), 0),
      };
    },
    async close() {
      (await client?.catch(() => undefined))?.destroy();
    },
  };
}

async function converse(
  client: BedrockRuntimeClient,
  request: ConverseRequest,
  abortSignal: AbortSignal,
): Promise<unknown> {
  const { ConverseCommand } = await import("@aws-sdk/client-bedrock-runtime");
  return client.send(new ConverseCommand(request), { abortSignal });
}

/** Gives the answer in the shape that `converse` does. */
async function converseStream(
  name: string,
  client: BedrockRuntimeClient,
  request: ConverseRequest,
  abortSignal: AbortSignal,
  onData: () => void,
): Promise<unknown> {
  const { ConverseStreamCommand } = await import("@aws-sdk/client-bedrock-runtime");
  const command = new ConverseStreamCommand(request);
  let plain: string | undefined;
  // A proxy may answer with plain JSON, which the SDK would read as a damaged stream.
  command.middlewareStack.add(
    (next) => async (args) => {
      const result = await next(args);
      const body = JsonResponse.safeParse(result.response).data?.body;
      if (body) plain = await readBody(name, body, onData);
      return result;
    },
    { step: "deserialize", priority: "low" },
  );
  const { stream = [] } = await client.send(command, { abortSignal });
  if (plain !== undefined) return parseJson(plain);
  let [text, stopReason, usage]: [string, unknown, unknown] = ["", undefined, undefined];
  for await (const { contentBlockDelta, messageStop, metadata } of stream) {
    onData();
    text += contentBlockDelta?.delta?.text ?? "";
    stopReason ??= messageStop?.stopReason;
    usage ??= metadata?.usage;
  }
  if (stopReason === undefined) throw brokenStream(name);
  return { output: { message: { content: [{ text }] } }, stopReason, usage };
}

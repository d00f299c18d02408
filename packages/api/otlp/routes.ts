import pLimit from "p-limit";
import { z } from "zod";
import { LimitError } from "#core/base";
import { receiveSpans } from "#core/jobs/capture";
import { UnsupportedMediaError } from "../http/problems.js";
import { type Call, route } from "../http/route.js";
import { checkJsonParts, decompress, encodingOf, JSON_TYPE, PROTOBUF } from "./encodings.js";
import { MAX_BATCH_BYTES, SEND_FEWER } from "./limits.js";
import { otlpProtocol } from "./protocol.js";
import { LOGS, type Signal, spansIn, TRACES } from "./signals.js";

const LARGE_BYTES = 250_000;
const BAD_IDS = "A span needs a trace id of 16 bytes and a span id of 8, not all zero. In JSON they are hex.";

const Exported = z.object({
  partialSuccess: z
    .object({ rejectedSpans: z.string(), rejectedLogRecords: z.string(), errorMessage: z.string() })
    .partial()
    .optional()
    .describe("How many were not kept, and why. Sending them again won't help."),
});
type Exported = z.infer<typeof Exported>;

/** Large batches wait their turn as they were sent, so that many at once can't fill the heap. */
const inTurn = pLimit(1);

function exportRoute(signal: Signal, path: string, summary: string) {
  return route({
    method: "POST",
    path,
    summary,
    access: "agent",
    isRepeatable: true,
    protocol: otlpProtocol(signal),
    takes: PROTOBUF,
    maxBytes: MAX_BATCH_BYTES,
    body: z.instanceof(Uint8Array),
    answer: Exported,
    handle(call) {
      const small = decompress(call.body, call.header, LARGE_BYTES);
      if (small) return receive(signal, call, small);
      return inTurn(() => receive(signal, call, decompress(call.body, call.header, MAX_BATCH_BYTES) ?? tooLarge()));
    },
  });
}

function tooLarge(): never {
  throw new LimitError(`A batch may be at most ${MAX_BATCH_BYTES} bytes once it is decompressed. ${SEND_FEWER}`);
}

async function receive(
  signal: Signal,
  { hosted, header }: Call<unknown, unknown>,
  bytes: Uint8Array,
): Promise<Exported> {
  const encoding = await encodingOf(header);
  if (!encoding) throw new UnsupportedMediaError(`Content-Type must be ${PROTOBUF} or ${JSON_TYPE}.`);
  checkJsonParts(bytes);
  const all = spansIn(signal, encoding.decode(`${signal.name}Request`, bytes));
  const valid = all.filter(({ kind, traceId, spanId }) => kind === "log" || (traceId && spanId));
  const { rejected, why } = await receiveSpans(hosted, valid);
  const invalid = all.length - valid.length;
  if (rejected + invalid === 0) return {};
  const errorMessage = [invalid > 0 && BAD_IDS, why].filter(Boolean).join(" ");
  return { partialSuccess: { [signal.rejected]: String(rejected + invalid), errorMessage } };
}

export const OTLP_ROUTES = {
  addSpans: exportRoute(TRACES, "/otlp/v1/traces", "Take an application's spans, by OTLP/HTTP"),
  addLogs: exportRoute(LOGS, "/otlp/v1/logs", "Take an application's GenAI events and evaluations, by OTLP/HTTP"),
  addLangfuseSpans: exportRoute(
    TRACES,
    "/otlp/api/public/otel/v1/traces",
    "Take spans at the path that Langfuse's SDK adds to its base URL",
  ),
};

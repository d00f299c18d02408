import { z } from "zod";
import type { Header, Protocol } from "../http/route.js";
import { AS_JSON, encodingOf, JSON_TYPE, PROTOBUF } from "./encodings.js";
import type { MessageName } from "./protobuf.js";
import type { Signal } from "./signals.js";

const Status = z.object({ code: z.int(), message: z.string() }).describe("A google.rpc.Status.");

/** gRPC's code for each status. Any other is INVALID_ARGUMENT. */
const CODES: Readonly<Record<number, number>> = { 401: 16, 403: 7, 409: 9, 413: 8, 429: 8, 503: 14 };

export function otlpProtocol({ name }: Signal): Protocol {
  return {
    media: [PROTOBUF, JSON_TYPE],
    failure: Status,
    keyIn: basicPassword,
    answer: (answer, header) => respond(header, `${name}Response`, answer, { status: 200 }),
    refuse({ status: given, detail, headers }, header) {
      // An exporter drops a batch that gets a 500, and sends it again after a 503.
      const status = given >= 500 ? 503 : given;
      return respond(header, "Status", { code: CODES[status] ?? 3, message: detail }, { status, headers });
    },
  };
}

/** Langfuse's SDK sends its secret key as the password. */
function basicPassword(header: Header): string {
  const encoded = /^Basic +(\S+)$/i.exec(header("authorization") ?? "")?.[1] ?? "";
  return Buffer.from(encoded, "base64").toString().split(":").at(-1) ?? "";
}

async function respond(
  header: Header,
  name: MessageName,
  message: object,
  { status, headers }: { status: number; headers?: Record<string, string> },
): Promise<Response> {
  const { type, encode } = (await encodingOf(header)) ?? AS_JSON;
  return new Response(encode(name, message), {
    status,
    headers: { ...headers, "content-type": type, "cache-control": "no-store" },
  });
}

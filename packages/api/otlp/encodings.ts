import { unzipSync } from "node:zlib";
import { InputError, LimitError, messageOf } from "#core/base";
import { readJson } from "../http/body.js";
import { UnsupportedMediaError } from "../http/problems.js";
import type { Header } from "../http/route.js";
import { MAX_BATCH_JSON_PARTS, MAX_BATCH_NESTING, MAX_BATCH_VALUES, SEND_FEWER } from "./limits.js";
import type { MessageName } from "./protobuf.js";

export const PROTOBUF = "application/x-protobuf";
export const JSON_TYPE = "application/json";

export interface Encoding {
  type: string;
  decode(name: MessageName, bytes: Uint8Array): unknown;
  encode(name: MessageName, message: object): string | Uint8Array<ArrayBuffer>;
}

export const AS_JSON: Encoding = {
  type: JSON_TYPE,
  decode: (_, bytes) => readJson(bytes, { nesting: MAX_BATCH_NESTING, values: MAX_BATCH_VALUES }),
  encode: (_, message) => JSON.stringify(message),
};

let asProtobuf: Promise<Encoding> | undefined;

/** Undefined for a content type that is neither of OTLP's. */
export async function encodingOf(header: Header): Promise<Encoding | undefined> {
  const type = header("content-type")?.split(";")[0]?.trim().toLowerCase();
  if (type === JSON_TYPE) return AS_JSON;
  if (type !== PROTOBUF && type !== "application/protobuf") return undefined;
  // Every command loads the table of routes, and none should wait for this library.
  asProtobuf ??= import("./protobuf.js").then(({ decodeProtobuf, encodeProtobuf }) => ({
    type: PROTOBUF,
    decode: decodeProtobuf,
    encode: encodeProtobuf,
  }));
  return asProtobuf;
}

/** It reads the bytes as they are, so it finds JSON however deep in texts that is, and a bracket that is escaped. */
export function checkJsonParts(bytes: Uint8Array): void {
  if (bytes.length <= MAX_BATCH_JSON_PARTS) return;
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const part = /[[{]|"\s{0,8}:|u00[57]b/gi;
  for (let count = 1; part.test(text); count++) {
    if (count > MAX_BATCH_JSON_PARTS)
      throw new LimitError(
        `A batch may hold at most ${MAX_BATCH_JSON_PARTS} lists, objects and fields of JSON, its texts included. ${SEND_FEWER}`,
      );
  }
}

/** Undefined if the result is over the limit, where it stops. */
export function decompress(bytes: Uint8Array, header: Header, limit: number): Uint8Array | undefined {
  const coding = header("content-encoding")?.trim().toLowerCase() || "identity";
  if (coding === "identity") return bytes.length > limit ? undefined : bytes;
  if (coding !== "gzip" && coding !== "deflate")
    throw new UnsupportedMediaError("Content-Encoding must be gzip or deflate, or be left out.");
  try {
    return unzipSync(bytes, { maxOutputLength: limit });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw new InputError(`The body is not valid ${coding}: ${messageOf(error)}.`);
  }
}

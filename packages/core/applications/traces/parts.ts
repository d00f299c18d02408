import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { openStored, stamp, Table } from "#core/store";
import { Part } from "#core/traces/otlp";

/** Under this, packing saves too little. */
const PACKED_FROM_BYTES = 4096;
const MOST_BYTES = { unpacked: 8_000_000, stored: 380_000 };
/** Each model call repeats the chat so far. Brotli's window finds such repeats, and gzip's is too short to. */
const PACKING = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

const Parts = z.array(Part);

export const StoredParts = z.object({
  key: z.string(),
  storedAt: z.string(),
  bytes: z.int(),
  /** A string is packed. */
  parts: z.union([z.string(), Parts]),
});
export type StoredParts = z.infer<typeof StoredParts>;

/**
 * By the trace's id. They are records and not blobs, so that one transaction stores many traces, and deleting one
 * destroys its words with no other record to consult.
 */
export const traceParts = new Table("app-trace-parts", StoredParts);

/** Undefined if they are more than one trace may hold. */
export function pack(parts: Part[]): Pick<StoredParts, "parts" | "bytes"> | undefined {
  const json = Buffer.from(stamp(parts));
  if (json.length < PACKED_FROM_BYTES) return { parts, bytes: json.length };
  if (json.length > MOST_BYTES.unpacked) return undefined;
  const packed = brotliCompressSync(json, PACKING).toString("base64");
  return packed.length > MOST_BYTES.stored ? undefined : { parts: packed, bytes: packed.length };
}

export function unpack({ key, parts }: StoredParts): Part[] {
  if (typeof parts !== "string") return parts;
  return openStored(Parts, brotliDecompressSync(Buffer.from(parts, "base64")).toString(), `trace ${key}`);
}

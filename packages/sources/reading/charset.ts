import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { UnreadableError } from "#core/base";

/** A byte order mark wins over a declared charset. With neither, the text is UTF-8. */
export function textOf(bytes: Uint8Array, charset: string | undefined): string {
  const text = legacyHookDecode(bytes, normalizeEncoding(charset ?? "") ?? "utf-8");
  if (text.includes("\0")) throw new UnreadableError("it is not text");
  return text.replace(/\r\n?/g, "\n");
}

export function charsetInHtml(bytes: Uint8Array): string | undefined {
  const start = Buffer.from(bytes.subarray(0, 4096)).toString("latin1");
  return /<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?([\w-]+)/i.exec(start)?.[1];
}

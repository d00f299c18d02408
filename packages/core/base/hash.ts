import { createHash, timingSafeEqual } from "node:crypto";
import { z } from "zod";

export const Hash = z.string().regex(/^[\da-f]{64}$/, "must be a SHA-256 in lower-case hex");

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** A whole number under 2 ** 32, for a draw that must come out the same each time. */
export function hash32(text: string): number {
  return Number.parseInt(sha256(text).slice(0, 8), 16);
}

/** Whatever in a text has the form of a hash. */
export function hashesIn(text: string): string[] {
  // A match is a view of its text, and would keep all of that in memory.
  return (text.match(/\b[\da-f]{64}\b/g) ?? []).map((hash) => Buffer.from(hash).toString());
}

/** Stands for a file that doesn't exist. */
export const EMPTY_HASH = sha256("");

/** An id that depends on its parts alone, so doing the same work twice names the same record. */
export function contentId(prefix: string, ...parts: readonly unknown[]): string {
  return `${prefix}-${sha256(JSON.stringify(parts)).slice(0, 12)}`;
}

/** Takes as long wherever the two differ. */
export function isSameSecret(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
}

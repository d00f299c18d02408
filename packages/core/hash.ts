import { createHash } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** An id that depends on its parts alone, so doing the same work twice names the same record. */
export function contentId(prefix: string, ...parts: readonly unknown[]): string {
  return `${prefix}-${sha256(JSON.stringify(parts)).slice(0, 12)}`;
}

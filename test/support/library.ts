import type { Document } from "#core/base";
import { createLibrary, type LibraryOptions } from "#sources/library";
import { isLoopbackWeb } from "./loopback-web.js";

export const NEVER_ABORTED = new AbortController().signal;

/** A library whose secrets are its variables, and which fetches pages from 127.0.0.1 alone. */
export function testLibrary({ env = {}, ...options }: Partial<LibraryOptions> = {}) {
  return createLibrary({ env, secrets: { get: async (name) => env[name] }, isAllowed: isLoopbackWeb, ...options });
}

export function documentsOf(files: Record<string, string | Uint8Array>): Document[] {
  return Object.entries(files).map(([name, content]) => ({
    url: `file:///shelf/${name}`,
    name,
    bytes: async () => Buffer.from(content),
  }));
}

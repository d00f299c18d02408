import { unescape as percentDecode } from "node:querystring";
import { type Page, UnreadableError } from "#core/base";
import { shorten } from "#core/text";
import { type Kind, kindOfName } from "../reading/kinds.js";
import { extractPage } from "../reading/page.js";
import { download } from "./download.js";
import type { AddressCheck } from "./guarded-request.js";

const KINDS = new Map<string, Kind>([
  ["text/html", "html"],
  ["application/xhtml+xml", "html"],
  ["application/pdf", "pdf"],
  ["application/x-pdf", "pdf"],
  ["text/markdown", "markdown"],
  ["text/x-markdown", "markdown"],
  ["text/x-rst", "text"],
]);
/** What servers call any file, so the name and the content have to say. */
const VAGUE = ["", "text/plain", "application/octet-stream", "binary/octet-stream"];

export async function readWebPage(address: string, isAllowed: AddressCheck, signal: AbortSignal): Promise<Page> {
  const { url, contentType, bytes } = await download(address, isAllowed, checkType, signal);
  const name = percentDecode(url.pathname).replace(/^\/|\/$/g, "");
  const kind = KINDS.get(mediaType(contentType)) ?? guessKind(name, bytes);
  const charset = /;\s*charset\s*=\s*["']?([\w-]+)/i.exec(contentType)?.[1];
  return extractPage({ url: url.href, name: name || url.hostname, kind, bytes, charset }, signal);
}

function checkType(contentType: string): void {
  const type = mediaType(contentType);
  if (KINDS.has(type) || VAGUE.includes(type)) return;
  throw new UnreadableError(
    `it is ${shorten(/^[\w.+-]+\/[\w.+-]+/.exec(type)?.[0] ?? "of no known type", 80)}, not a document`,
  );
}

function mediaType(contentType: string): string {
  return contentType
    .replace(/[;,].*/, "")
    .trim()
    .toLowerCase();
}

function guessKind(name: string, bytes: Uint8Array): Kind {
  const start = Buffer.from(bytes.subarray(0, 256)).toString().trimStart();
  if (start.startsWith("%PDF-")) return "pdf";
  return /^<(?:!doctype html|html)/i.test(start) ? "html" : (kindOfName(name) ?? "text");
}

import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { DarwinError, type Document, messageOf, type Page, UnreadableError } from "#core/base";
import { oneLine, shorten } from "#core/text";
import { type Content, MAX_TEXT_LENGTH, visibleLine } from "../content/content.js";
import { stopIfAborted } from "../content/interruption.js";
import { type Kind, kindOfName, MAX_BYTES, TOO_LARGE } from "./kinds.js";
import { readPlainText } from "./plain-text.js";
import { titleOf } from "./title.js";

/** What follows would be cut from the page anyway. */
const MAX_SOURCE_LENGTH = 4 * MAX_TEXT_LENGTH;

interface Source {
  url: string;
  name: string;
  kind: Kind;
  bytes: Uint8Array;
  charset?: string | undefined;
}

/** Throws UnreadableError. */
export async function readDocument(document: Document, signal?: AbortSignal): Promise<Page> {
  const { url, name } = document;
  const kind = kindOfName(name);
  if (!kind) throw new UnreadableError("it is not Markdown, text, HTML or PDF");
  const bytes = await document.bytes().catch((error: unknown) => {
    // A store that is busy says nothing about the document.
    throw error instanceof DarwinError ? error : unreadable("it can't be opened", error);
  });
  return extractPage({ url, name, kind, bytes }, signal);
}

export async function extractPage(source: Source, signal?: AbortSignal): Promise<Page> {
  stopIfAborted(signal);
  if (source.bytes.length > MAX_BYTES) throw new UnreadableError(TOO_LARGE);
  const content = await contentOf(source, signal).catch((error: unknown) => {
    throw error instanceof DarwinError ? error : unreadable("it is broken", error);
  });
  const paragraphs = content.paragraphs.map(visibleLine).filter((paragraph) => /[\p{L}\p{N}]/u.test(paragraph));
  if (paragraphs.length === 0) throw new UnreadableError("it holds no text");
  const title = titleOf({ ...content, paragraphs }, source.name, source.url);
  return { url: source.url, title, text: capped(paragraphs.join("\n\n")) };
}

/** The parsers are slow to load, and most commands need none of them. */
async function contentOf({ kind, bytes, charset }: Source, signal: AbortSignal | undefined): Promise<Content> {
  if (kind === "pdf") return (await import("./pdf/read-pdf.js")).readPdf(bytes, signal);
  if (kind === "html") return (await import("./html.js")).readHtml(textOf(bytes, charset ?? charsetInHtml(bytes)));
  const text = textOf(bytes, charset).slice(0, MAX_SOURCE_LENGTH);
  return kind === "markdown" ? (await import("./markdown.js")).readMarkdown(text) : readPlainText(text);
}

/** A byte order mark wins over a declared charset. With neither, the text is UTF-8. */
function textOf(bytes: Uint8Array, charset: string | undefined): string {
  const text = legacyHookDecode(bytes, normalizeEncoding(charset ?? "") ?? "utf-8");
  if (text.includes("\0")) throw new UnreadableError("it is not text");
  return text.replace(/\r\n?/g, "\n");
}

function charsetInHtml(bytes: Uint8Array): string | undefined {
  const start = Buffer.from(bytes.subarray(0, 4096)).toString("latin1");
  return /<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?([\w-]+)/i.exec(start)?.[1];
}

/** Cut between words, so that no figure loses its last digits. */
function capped(text: string): string {
  if (text.length <= MAX_TEXT_LENGTH) return text;
  const space = text.lastIndexOf(" ", MAX_TEXT_LENGTH);
  return space > MAX_TEXT_LENGTH / 2 ? text.slice(0, space) : shorten(text, MAX_TEXT_LENGTH);
}

function unreadable(reason: string, cause: unknown): UnreadableError {
  return new UnreadableError(`${reason} (${shorten(oneLine(messageOf(cause)), 80)})`, { cause });
}

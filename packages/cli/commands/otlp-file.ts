import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { AS_JSON } from "#api/otlp/encodings";
import { LOGS, spansIn, TRACES } from "#api/otlp/signals";
import { InputError, messageOf } from "#core/base";
import { decode, decodeText, parseJson, plural } from "#core/text";
import { conversationOf, type Part, partOf, type Span } from "#core/traces/otlp";
import type { Transcript } from "#core/traces/readers";

/** Only its start is read, as a transcript may be too large to hold. */
export async function isOtlpFile(path: string): Promise<boolean> {
  // A pipe can be read only once, and a file that can't be read is reported by the reader that comes next.
  const start =
    (await stat(path)).isFile() && (await buffer(createReadStream(path, { end: 255 })).catch(() => false as const));
  return start !== false && /^\s*\{\s*"resource(?:Spans|Logs)"/.test(decode(start).text);
}

/** The latest trace in a request as JSON, or in several, one a line, as the Collector's file exporter writes them. */
export function readOtlpFile(content: Uint8Array, file: string): Transcript {
  const traces = new Map<string, Part[]>();
  for (const part of spansOf(decodeText(content, file).trim(), file).flatMap((span) => partOf(span) ?? []))
    traces.set(part.traceId, [...(traces.get(part.traceId) ?? []), part]);
  const chats = [...traces.values()].flatMap((parts) => conversationOf(parts) ?? []);
  const latest = chats.sort((a, b) => a.endedAt.localeCompare(b.endedAt)).at(-1);
  if (!latest) throw new InputError(`${file}: none of its spans is a call of a model or an agent.`);
  const warnings = [
    chats.length > 1 && `the file holds ${plural(chats.length, "trace")}, and this is the latest.`,
    !latest.isWhole && "part of the chat is missing, so this trace would not be replayed.",
  ];
  return { trace: latest.trace, warnings: warnings.flatMap((message) => (message ? { line: null, message } : [])) };
}

function spansOf(text: string, file: string): Span[] {
  const lines = text.split(/[\r\n]+/);
  try {
    return (parseJson(lines[0] ?? "") ? lines : [text]).flatMap((json) => {
      const request = AS_JSON.decode("TracesRequest", Buffer.from(json));
      return [...spansIn(TRACES, request), ...spansIn(LOGS, request)];
    });
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`, { cause: error });
  }
}

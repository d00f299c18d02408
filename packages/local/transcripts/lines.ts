import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** A line is parsed whole, which takes several times its size in memory. */
export const LONGEST_LINE_MB = 32;
export const LONGEST_LINE = LONGEST_LINE_MB * 1024 * 1024;
const CHUNK = 256 * 1024;
const NEWLINE = 0x0a;

/** A file's lines, a batch at a time, in any encoding that `decode` knows. A line that is too long is null. */
export async function* linesOf(path: string): AsyncGenerator<(string | null)[]> {
  let [pending, size]: [Buffer[], number] = [[], 0];
  const endLine = (last: Buffer): string | null => {
    const isTooLong = size + last.length > LONGEST_LINE;
    const line = isTooLong ? null : (size === 0 ? last : Buffer.concat([...pending, last])).toString();
    [pending, size] = [[], 0];
    return line;
  };
  for (const chunk of inUtf8(path)) {
    const lines = [];
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      lines.push(endLine(chunk.subarray(from, end)));
      from = end + 1;
    }
    size += chunk.length - from;
    if (size > LONGEST_LINE) pending = [];
    else pending.push(Buffer.from(chunk.subarray(from)));
    yield lines;
    await setImmediate();
  }
  if (size > 0) yield [endLine(Buffer.alloc(0))];
}

/** Each chunk is overwritten by the next. Waiting for the thread pool would take longer than these reads do. */
function* inUtf8(path: string): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(CHUNK);
    let bytesRead = readSync(file, buffer);
    const mark = getBOMEncoding(buffer.subarray(0, bytesRead));
    const utf16 = mark?.startsWith("utf-16") && new TextDecoder(mark);
    for (; bytesRead > 0; bytesRead = readSync(file, buffer)) {
      const chunk = buffer.subarray(0, bytesRead);
      yield utf16 ? Buffer.from(utf16.decode(chunk, { stream: true })) : chunk;
    }
  } finally {
    closeSync(file);
  }
}

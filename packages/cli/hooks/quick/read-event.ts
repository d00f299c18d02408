import { readSync } from "node:fs";
import { parseJson } from "#core/text";

const INPUT_WITHIN_MS = 2000;
const MAX_INPUT_BYTES = 100_000_000;
const CHUNK_BYTES = 65_536;

/**
 * The event on standard input, as soon as it is whole, so a stream that is left open holds nothing up. `process.stdin`
 * would load Node's streams and sockets, which takes a sixth as long as starting Node.
 */
export async function readEvent(): Promise<unknown> {
  stopBlocking();
  const chunks: Buffer[] = [];
  for (let size = 0, until = Date.now() + INPUT_WITHIN_MS; size <= MAX_INPUT_BYTES; ) {
    const chunk = readChunk();
    if (chunk === undefined) {
      if (Date.now() > until) break;
      await new Promise((resolve) => setTimeout(resolve, 1));
      continue;
    }
    if (chunk.length === 0) break;
    chunks.push(chunk);
    [size, until] = [size + chunk.length, Date.now() + INPUT_WITHIN_MS];
    const event = /(?:^|\})\s*$/.test(chunk.subarray(-8).toString()) && parseJson(Buffer.concat(chunks).toString());
    if (event) return event;
  }
  return undefined;
}

/** Empty at the end, and undefined while nothing has come. */
function readChunk(): Buffer | undefined {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    return chunk.subarray(0, readSync(0, chunk));
  } catch (error) {
    return Reflect.get(Object(error), "code") === "EAGAIN" ? undefined : Buffer.alloc(0);
  }
}

/** What `process.stdin` does first. No public call does only that, and without it the client's own time limit holds. */
function stopBlocking(): void {
  try {
    const { Pipe, constants } = Reflect.get(process, "binding")("pipe_wrap");
    new Pipe(constants.SOCKET).open(0);
  } catch {}
}

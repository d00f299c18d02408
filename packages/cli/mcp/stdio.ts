import { PassThrough, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "#api/mcp/server";
import { TOOLS } from "#api/mcp/tools";
import { oneLine, redact, shorten } from "#core/text";
import type { Session } from "../session/session.js";
import { folderMemory } from "./folder-memory.js";

/** The SDK closes its transport on a message that is too large, and takes `onclose` for itself. */
class WatchedTransport extends StdioServerTransport {
  readonly closing = new AbortController();

  override close(): Promise<void> {
    this.closing.abort();
    return super.close();
  }
}

/** Serves until the input ends or a signal comes, and answers the calls in flight first. */
export async function serveOverStdio(session: Session, stdin: NodeJS.ReadableStream): Promise<void> {
  const { stdout, signal } = session.io;
  const memory = folderMemory(session);
  // The SDK drops its answers as soon as its input ends, so it is not shown the end.
  const input = stdin.pipe(new PassThrough(), { end: false });
  const output = new Writable({
    decodeStrings: false,
    write(message: string, _encoding, done) {
      stdout.write(message);
      done();
    },
  });
  const transport = new WatchedTransport(input, output);
  const connection = serveStdio(() => createMcpServer(TOOLS, memory), {
    transport,
    onerror: ({ message }) => session.progress.warn(`MCP: ${shorten(oneLine(redact(message)), 300)}`),
  });
  const stop = AbortSignal.any([signal, transport.closing.signal]);
  await finished(stdin, { signal: stop, writable: false }).catch(() => {});
  stdin.unpipe(input).pause();
  // One turn for the last messages to become calls, and one for their results to be written.
  await setImmediate();
  await memory.settled();
  await setImmediate();
  session.failIf(transport.closing.signal.aborted);
  await connection.close();
}

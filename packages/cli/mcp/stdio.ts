import { PassThrough, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import pLimit from "p-limit";
import { type CallTool, createMcpServer } from "#api/mcp/server";
import { TOOLS } from "#api/mcp/tools";
import { ROUTES } from "#api/routes/index";
import { oneLine, redact, shorten } from "#core/text";
import { Background } from "#local/adapters/background";
import type { Session } from "../session/session.js";

/** More would only poll for the folder's lock. */
const CALLS_AT_ONCE = 4;

/** The SDK closes its transport on a message that is too large, and takes `onclose` for itself. */
class WatchedTransport extends StdioServerTransport {
  readonly closing = new AbortController();

  override close(): Promise<void> {
    this.closing.abort();
    return super.close();
  }
}

/** Each call opens the folder as a command does, so it sees what others wrote, and nothing is held in between. */
function toolCaller(session: Session, calls: Background): CallTool {
  const inTurn = pLimit(CALLS_AT_ONCE);
  return (tool, input) => {
    if (tool.route !== ROUTES.startResearch)
      return calls.track(inTurn(() => session.connect((team) => tool.call(team, input))));
    // Research goes on after its call has been answered, and holds up no other.
    return new Promise((resolve, reject) => {
      const researching = session.connect(async (team) => {
        const started = await tool.call(team, input);
        resolve(started);
        await team.finishResearch(String(started.id));
      });
      calls.track(researching).catch(reject);
    });
  };
}

/** Serves until the input ends or a signal comes, and answers the calls in flight first. */
export async function serveOverStdio(session: Session, stdin: NodeJS.ReadableStream, isOff: boolean): Promise<void> {
  const { stdout, signal } = session.io;
  const calls = new Background((line) => session.progress.warn(line));
  const callTool = toolCaller(session, calls);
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
  const connection = serveStdio(() => createMcpServer(isOff ? new Map() : TOOLS, callTool), {
    transport,
    onerror: ({ message }) => session.progress.warn(`MCP: ${shorten(oneLine(redact(message)), 300)}`),
  });
  const stop = AbortSignal.any([signal, transport.closing.signal]);
  await finished(stdin, { signal: stop, writable: false }).catch(() => {});
  stdin.unpipe(input).pause();
  // One turn for the last messages to become calls, and one for their results to be written.
  await setImmediate();
  await calls.idle();
  await setImmediate();
  session.failIf(transport.closing.signal.aborted);
  await connection.close();
}

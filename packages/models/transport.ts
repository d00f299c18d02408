import { createParser } from "eventsource-parser";
import { ModelReplyError, type ModelRequest, ModelTimeoutError } from "#core/base";
import { SILENCE_MINUTES, silence } from "./remote.js";

/** For a stream that never ends. A call must fit in one run of a Lambda function. */
const CALL_MINUTES = 14;
const MOST_BYTES = 64_000_000;

/** Runs one call under the caller's signal and the time limits. `call` uses `onData` whenever something arrives. */
export async function withTimeLimits<T>(
  name: string,
  { signal, onQuiet }: Pick<ModelRequest, "signal" | "onQuiet">,
  call: (signal: AbortSignal, onData: () => void) => Promise<T>,
): Promise<T> {
  const limits = new AbortController();
  const after = (minutes: number, act: () => void) => setTimeout(act, minutes * 60_000);
  // Data doesn't put this off, as a proxy may send keep-alives for a model that never answers.
  const notice = after(1, () =>
    onQuiet?.(
      `${name} has not finished after a minute. It may be thinking, and has ${CALL_MINUTES} minutes, or ${SILENCE_MINUTES} if it sends nothing.`,
    ),
  );
  const ofSilence = after(SILENCE_MINUTES, () => limits.abort(silence(name)));
  const whole = after(CALL_MINUTES, () =>
    limits.abort(new ModelTimeoutError(`${name} had not finished after ${CALL_MINUTES} minutes`)),
  );
  try {
    return await call(AbortSignal.any([signal, limits.signal]), () => void ofSilence.refresh());
  } catch (error) {
    throw limits.signal.aborted ? limits.signal.reason : error;
  } finally {
    for (const timer of [notice, ofSilence, whole]) clearTimeout(timer);
  }
}

export async function readBody(
  name: string,
  body: AsyncIterable<Uint8Array> | null,
  onData: () => void,
): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    onData();
    bytes += chunk.length;
    if (bytes > MOST_BYTES) throw new ModelReplyError(`${name} sent over ${MOST_BYTES / 1e6} MB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** The data of each server-sent event. There are none if the server answered with plain JSON, as some proxies do. */
export function eventsIn(body: string): string[] {
  const events: string[] = [];
  createParser({ onEvent: ({ data }) => events.push(data) }).feed(`${body}\n\n`);
  return events;
}

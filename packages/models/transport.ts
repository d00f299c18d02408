import { createParser } from "eventsource-parser";
import { ModelBusyError, ModelReplyError } from "#core/errors";
import { detailOf } from "./remote.js";

/** Some models send nothing while they think. Node's `fetch` itself waits no longer than this. */
const SILENCE_MINUTES = 5;
/** For a stream that never ends. A call must fit in one run of a Lambda function. */
const CALL_MINUTES = 14;
const MOST_BYTES = 64_000_000;

/** Runs one call under the caller's signal and the time limits. `call` uses `onData` whenever something arrives. */
export async function withTimeLimits<T>(
  name: string,
  signal: AbortSignal,
  call: (signal: AbortSignal, onData: () => void) => Promise<T>,
): Promise<T> {
  const limits = new AbortController();
  const stopAfter = (minutes: number, error: Error) => setTimeout(() => limits.abort(error), minutes * 60_000);
  const silence = stopAfter(SILENCE_MINUTES, new ModelBusyError(`${name} sent nothing for ${SILENCE_MINUTES} minutes`));
  const whole = stopAfter(CALL_MINUTES, new ModelReplyError(`${name} had not finished after ${CALL_MINUTES} minutes`));
  try {
    return await call(AbortSignal.any([signal, limits.signal]), () => silence.refresh());
  } catch (error) {
    throw limits.signal.aborted ? limits.signal.reason : error;
  } finally {
    clearTimeout(silence);
    clearTimeout(whole);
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

export function brokenStream(name: string, cause = "the stream ended early"): ModelBusyError {
  return new ModelBusyError(`${name} broke off its reply: ${detailOf(cause)}`);
}

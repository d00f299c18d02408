import {
  DarwinError,
  ModelBusyError,
  ModelReplyError,
  ModelThrottledError,
  ModelUnavailableError,
  messageOf,
} from "#core/errors";
import type { Model } from "#core/ports";
import { redact } from "#core/text/redact";
import { oneLine, shorten } from "#core/text/wording";

/** A model as its provider makes it. The catalogue knows how it was chosen. */
export type Provider = Omit<Model, "standIn"> & { close?(): Promise<void> };

export const REMOTE = { deterministic: false, concurrency: 4 } as const;

const NO_ROUTE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|CONNECT_TIMEOUT|CERT|SSL|Invalid URL|bad port|unknown scheme/i;

/** A server's own words, fit for a message. */
export function detailOf(text: string): string {
  return shorten(oneLine(redact(text)), 300).replace(/\.$/, "");
}

/** Sorts an HTTP failure into: try again, give up on this reply, or give up on this model. */
export function statusError(name: string, status: number, detail: string, hint: string): DarwinError {
  const message = `${name} answered ${status}: ${detailOf(detail)}`;
  if (status === 429) return new ModelThrottledError(message);
  if (status === 408 || status === 409 || status >= 500) return new ModelBusyError(message);
  if (status === 400 || status === 413 || status === 422) return new ModelReplyError(message);
  return new ModelUnavailableError(`${message}. ${hint}`);
}

export function refusesStreams(status: number, detail: string): boolean {
  return [400, 422, 501].includes(status) && /\bstream/i.test(detail);
}

export function connectionError(name: string, endpoint: string, error: unknown): DarwinError {
  if (error instanceof DarwinError) return error;
  const cause = rootCause(error);
  const message = redact(`${name} can't be reached at ${endpoint} (${cause})`);
  return NO_ROUTE.test(cause) ? new ModelUnavailableError(`${message}.`) : new ModelBusyError(message);
}

/** `fetch` and the SDKs wrap the error that says what happened in ones that don't. */
export function rootCause(error: unknown): string {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  if (inner instanceof Error) return rootCause(inner);
  const code = error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "";
  return messageOf(error).includes(code) ? messageOf(error) : `${code}: ${messageOf(error)}`;
}

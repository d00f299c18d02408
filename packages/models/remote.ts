import { type Model, messageOf } from "#core/base";

/** A model as its provider makes it. The catalogue knows how it was chosen. */
export type Provider = Omit<Model, "standIn"> & { close?(): Promise<void> };

export const REMOTE = { deterministic: false, concurrency: 4 } as const;

/** `fetch` and the SDKs wrap the error that says what happened in ones that don't. */
export function rootCause(error: unknown): string {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error ? error.cause : undefined;
  if (inner instanceof Error) return rootCause(inner);
  const code = error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "";
  return messageOf(error).includes(code) ? messageOf(error) : `${code}: ${messageOf(error)}`;
}

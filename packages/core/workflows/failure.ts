import { z } from "zod";
import { parseJson, redact, shorten } from "#core/text";

export const Failure = z.object({ Error: z.string().nullish(), Cause: z.string().nullish() });

const LambdaError = z.object({ errorMessage: z.string() });

/** A caught error's cause is plain text in process, and JSON with a stack trace on AWS. */
export function readCause(failure: z.infer<typeof Failure> | undefined): string {
  const cause = failure?.Cause || `The step failed (${failure?.Error ?? "no cause given"}).`;
  return LambdaError.safeParse(parseJson(cause)).data?.errorMessage ?? cause;
}

export function asReason(cause: string): string {
  return shorten(redact(cause), 2000);
}

import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { DarwinError, messageOf, ServiceBusyError } from "#core/base";

const ATTEMPTS = 6;
const FIRST_BACK_OFF_MS = 25;

/** The SDK waits for ever by default, which would spend a function's whole time on one dead connection. */
export const CLIENT_OPTIONS = {
  requestHandler: { connectionTimeout: 5000, requestTimeout: 20_000, throwOnRequestTimeout: true },
};

const SdkError = z.object({
  name: z.string(),
  code: z.string().optional().catch(undefined),
  $metadata: z.object({ httpStatusCode: z.number().optional() }).optional(),
});

export function faultOf(error: unknown): { name: string; status: number | undefined } {
  const { name = "Error", code, $metadata } = SdkError.safeParse(error).data ?? {};
  return { name: code ?? name, status: $metadata?.httpStatusCode };
}

const PASSING = /Throttl|Throughput|LimitExceeded|TooManyRequests|SlowDown|Timeout|^E[A-Z_]+$/;

/** No error of the SDK's leaves this package. `what` follows "Could not". */
export function translate(what: string, error: unknown): DarwinError {
  if (error instanceof DarwinError) return error;
  const { name, status = 0 } = faultOf(error);
  const Kind = status === 429 || status >= 500 || PASSING.test(name) ? ServiceBusyError : DarwinError;
  return new Kind(`Could not ${what} (${name}): ${messageOf(error)}`, { cause: error });
}

export async function call<T>(what: string, send: () => Promise<T>): Promise<T> {
  try {
    return await send();
  } catch (error) {
    throw translate(what, error);
  }
}

/** For what the SDK doesn't retry by itself. `attempt` gives why it must be made again, or null once it has succeeded. */
export async function persist(what: string, attempt: () => Promise<string | null>): Promise<void> {
  for (let made = 1; ; made++) {
    const setback = await call(what, attempt);
    if (setback === null) return;
    if (made === ATTEMPTS) throw new ServiceBusyError(`Could not ${what} in ${ATTEMPTS} attempts: ${setback}`);
    await setTimeout(Math.random() * FIRST_BACK_OFF_MS * 2 ** made);
  }
}

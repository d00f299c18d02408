import { z } from "zod";
import { lambda } from "#aws/lambda/handler";
import { asService } from "#aws/lambda/service";
import { InputError } from "#core/base";
import { operate } from "#core/jobs/upkeep";

/** An operator's mistake is an answer, so that it counts as no error of the function's. */
export const handler = lambda(z.object({ name: z.string(), input: z.unknown() }), async ({ name, input }, signal) => {
  try {
    return { output: await asService(signal, (service) => operate(service, name, input)) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message };
    throw error;
  }
});

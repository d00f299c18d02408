import { InvokeCommand, LambdaClient, ResourceNotFoundException } from "@aws-sdk/client-lambda";
import { z } from "zod";
import { DarwinError, InputError, InterruptedError } from "#core/base";
import type { Operation } from "#core/jobs/upkeep";
import { parseJson } from "#core/text";
import type { Environment } from "#models/catalogue";
import { DeploymentName, operatorFunctionName, redriveFunctionName } from "./names.js";
import { translate } from "./service-calls.js";

export const Redriven = z.object({
  queues: z.array(z.object({ queue: z.string(), moved: z.int(), problem: z.string().nullable() })),
});
export type Redriven = z.infer<typeof Redriven>;

interface Caller {
  deployment: string;
  env: Environment;
  signal: AbortSignal;
}

export function askToRedrive(caller: Caller): Promise<Redriven> {
  return invoke(caller, redriveFunctionName, {}, Redriven);
}

export async function askOperator<Input, Output>(
  caller: Caller,
  { name, output }: Operation<Input, Output>,
  input: Input,
): Promise<Output> {
  const answer = await invoke(
    caller,
    operatorFunctionName,
    { name, input },
    z.union([z.object({ refusal: z.string() }), z.object({ output })]),
  );
  if ("refusal" in answer) throw new InputError(answer.refusal);
  return answer.output;
}

/** The stack's own functions do the work, so an operator needs leave to invoke them and nothing else. */
async function invoke<T>(
  { deployment, env, signal: abortSignal }: Caller,
  nameIn: (deployment: string) => string,
  event: unknown,
  schema: z.ZodType<T>,
): Promise<T> {
  const [issue] = DeploymentName.safeParse(deployment).error?.issues ?? [];
  if (issue) throw new InputError(`--deployment ${issue.message}.`);
  const FunctionName = nameIn(deployment);
  const client = new LambdaClient({ endpoint: env.AWS_ENDPOINT_URL_LAMBDA || env.AWS_ENDPOINT_URL || undefined });
  const region = await client.config.region().catch(() => {
    throw new InputError("Say which region the deployment is in, with AWS_REGION.");
  });
  try {
    const { Payload } = await client.send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(event) }), {
      abortSignal,
    });
    const answer = Payload?.transformToString() ?? "";
    const { data } = schema.safeParse(parseJson(answer));
    if (data === undefined) throw new DarwinError(`${FunctionName} failed: ${answer}`);
    return data;
  } catch (error) {
    if (abortSignal.aborted) throw new InterruptedError();
    if (!(error instanceof ResourceNotFoundException)) throw translate(`invoke ${FunctionName}`, error);
    throw new InputError(`There is no deployment "${deployment}" in ${region}. Check --deployment and AWS_REGION.`);
  } finally {
    client.destroy();
  }
}

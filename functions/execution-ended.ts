import { z } from "zod";
import { ForTeam, fromJson, onMessage } from "#aws/lambda/handler";
import { asTeam } from "#aws/lambda/service";
import { afterExecution, RECORDED_FAILURE } from "#core/workflows";

const StatusChange = z.object({
  detail: z.object({
    status: z.string(),
    error: z.string().nullish(),
    input: fromJson(ForTeam.extend({ trial: z.string(), attempt: z.int() })),
  }),
});

export const handler = onMessage(StatusChange, ({ detail: { status, error, input } }, signal) => {
  const { team, ...execution } = input;
  const isRecorded = status === "SUCCEEDED" || error === RECORDED_FAILURE;
  const failure = isRecorded ? null : `Its execution ended as ${status}${error ? ` (${error})` : ""}.`;
  return asTeam(team, signal, (hosted) => afterExecution(hosted.team, execution, failure));
});

import { ForTeam, onMessage } from "#aws/lambda/handler";
import { jobsOf } from "#aws/lambda/queues";
import { asTeam } from "#aws/lambda/service";
import { tickHosted } from "#core/jobs/upkeep";

export const handler = onMessage(ForTeam, ({ team }, signal, messageId) =>
  asTeam(team, signal, (hosted) => tickHosted(hosted, jobsOf(team, messageId))),
);

import { z } from "zod";
import { onMessage } from "#aws/lambda/handler";
import { queueTicks } from "#aws/lambda/queues";
import { asService } from "#aws/lambda/service";
import { fanOut } from "#core/jobs/upkeep";

export const handler = onMessage(z.unknown(), (_, signal, messageId) =>
  asService(signal, (service) => fanOut(service, (teams) => queueTicks(teams, messageId))),
);

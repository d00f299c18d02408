import { z } from "zod";
import { courierTo } from "#api/courier";
import { clock, progressOf, recordsOf, secrets } from "#aws/lambda/basic-ports";
import { ForTeam, logger, onMessage } from "#aws/lambda/handler";
import { DomainEvent } from "#core/base";
import { deliverDue, keepForDelivery, liveProfile } from "#core/teams";

/** An event from the bus, or a tick's call to try again. */
const Message = z.union([z.object({ detail: DomainEvent.and(ForTeam) }), ForTeam]);

export const handler = onMessage(Message, async (message, signal) => {
  const name = ("detail" in message ? message.detail : message).team;
  logger.appendKeys({ team: name });
  const team = { records: recordsOf(name), clock, progress: progressOf(name), signal };
  if (!(await liveProfile(team.records))) return;
  if ("detail" in message) await keepForDelivery(team, DomainEvent.parse(message.detail));
  await deliverDue({ name, team, service: { secrets, courier: courierTo() } });
});

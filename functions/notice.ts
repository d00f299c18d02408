import { z } from "zod";
import { ForTeam, onMessage } from "#aws/lambda/handler";
import { sendNotice } from "#aws/lambda/notices";
import { asTeam } from "#aws/lambda/service";
import { DomainEvent } from "#core/base";

export const handler = onMessage(z.object({ detail: DomainEvent.and(ForTeam) }), ({ detail }, signal) =>
  asTeam(detail.team, signal, ({ team }) => sendNotice(team.records, detail.team, detail)),
);

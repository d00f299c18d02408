import { PublishCommand, SNSClient } from "@aws-sdk/client-sns";
import { z } from "zod";
import { type DomainEvent, describeEvent, type Records } from "#core/base";
import { Table } from "#core/store";
import { metricFor } from "#core/teams";
import { oneLine } from "#core/text";
import { NOTICES, runbookLink } from "../runbook.js";
import { CLIENT_OPTIONS, call } from "../service-calls.js";
import { variable } from "./variables.js";

const MAX_SUBJECT_LENGTH = 99;

const sns = new SNSClient(CLIENT_OPTIONS);
const sent = new Table("notice", z.object({ at: z.string() }));

/** Tells the alarm topic which team and skill an alarm is about. An event that comes again is not told again. */
export async function sendNotice(records: Records, team: string, event: DomainEvent): Promise<void> {
  const entry = NOTICES[event.type];
  if (entry === undefined || metricFor(event) === undefined || (await sent.get(records, event.id))) return;
  const skill = oneLine(event.skill ?? "");
  const command = new PublishCommand({
    TopicArn: variable("DARWIN_TOPIC"),
    // SNS refuses a long subject, or one with a control character.
    Subject: `${entry}: ${team}${skill && `/${skill}`}`.replace(/[^ -~]/g, "?").slice(0, MAX_SUBJECT_LENGTH),
    Message: [
      `Deployment: ${variable("DARWIN_DEPLOYMENT")}`,
      `Team: ${team}`,
      ...(skill ? [`Skill: ${skill}`] : []),
      `What happened: ${oneLine(describeEvent(event))}`,
      `Runbook: ${runbookLink(variable("DARWIN_RUNBOOK"), entry)}`,
    ].join("\n"),
  });
  await call("publish a notice", () => sns.send(command));
  await records.transact([sent.overwrite(event.id, { at: new Date().toISOString() })]);
}

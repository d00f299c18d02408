// The ports that take no more than the table and the service's secret. A function that needs no others starts sooner.
import { setTimeout } from "node:timers/promises";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import type { Clock, Progress, Records } from "#core/base";
import { redact } from "#core/text";
import { DynamoRecords } from "../adapters/dynamo-records.js";
import { storedSecrets } from "../adapters/stored-secrets.js";
import { CLIENT_OPTIONS } from "../service-calls.js";
import { logger } from "./handler.js";
import { variable } from "./variables.js";

const dynamo = new DynamoDBClient(CLIENT_OPTIONS);

export const clock: Clock = {
  now: () => new Date().toISOString(),
  sleep: (milliseconds, signal) => setTimeout(milliseconds, undefined, { signal }),
  timeZone: "UTC",
};

/** The service's own secret never changes, so it is kept for as long as the function is warm. */
export const secrets = storedSecrets(() => variable("DARWIN_SECRET"));

export function recordsOf(team: string): Records {
  return new DynamoRecords(dynamo, variable("DARWIN_TABLE"), team);
}

export function progressOf(team: string): Progress {
  return { update() {}, warn: (message) => logger.warn(redact(message), { team }) };
}

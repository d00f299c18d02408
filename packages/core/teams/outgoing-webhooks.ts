import { z } from "zod";
import {
  addMinutes,
  DarwinError,
  DeliveryRefusedError,
  type DomainEvent,
  headlineOf,
  linesOfDigest,
  messageOf,
  type RecordWrite,
} from "#core/base";
import { addTask, claimTask, finishTask, listTasks, ONLY, type Row, Table, tryWrite } from "#core/store";
import { oneLine, shorten } from "#core/text";
import { auditEntry } from "./audit.js";
import type { Hosted, Service } from "./service.js";
import type { Team } from "./team.js";
import { seal, unseal } from "./vault.js";
import { checkPublicUrl } from "./webhook-addresses.js";
import { secretsOf, setSecret, signingSecrets } from "./webhook-secrets.js";
import { escapeSlack, standardSignature, unixTime } from "./webhook-signatures.js";

/** With the wait doubling from this, the last of the attempts is made nearly two days after the first. */
const FIRST_RETRY_MINUTES = 10;
const ATTEMPTS = 9;
const LONGEST_PAUSE_MINUTES = 7 * 24 * 60;

export const TOLD_EVENTS: DomainEvent["type"][] = [
  "skill.promoted",
  "approval.needed",
  "rule.held",
  "proposal.waits",
  "canary.started",
  "canary.pulled",
  "skill.reverted",
  "revert.failed",
  "revert.withheld",
  "score.fell",
  "fitness.regressed",
  "action.waits",
  "action.rolled-back",
  "sunset.noticed",
  "trial.failed",
  "job.blocked",
  "budget.spent",
  "digest.ready",
];

const Destination = z.object({
  /** A Slack address is itself a secret. */
  sealedUrl: z.string(),
  host: z.string(),
  /** When it answered 410. Nothing more is sent until it is set again. */
  stoppedAt: z.string().nullable().default(null),
  /** It asked to be left alone until then. */
  pausedUntil: z.string().nullable().default(null),
});
type Destination = z.infer<typeof Destination>;
export const destinations = new Table("webhook-destination", Destination);

export const LastDelivery = z.object({ at: z.string(), event: z.string(), failure: z.string().nullable() });
export const lastDeliveries = new Table("last-delivery", LastDelivery);

/** The ids of the events that have been kept for delivery, so that one which comes twice is sent once. */
const keptEvents = new Table("heard", z.null());

/** All that delivering takes of a hosted team. */
interface Deliverer {
  name: string;
  team: Pick<Team, "records" | "clock" | "progress" | "signal">;
  service: Pick<Service, "secrets" | "courier">;
}

/** Returns the secret that signs what is sent there. */
export async function setDestination(hosted: Hosted, by: string, url: string): Promise<string> {
  checkPublicUrl(url);
  const { team } = hosted;
  const { host } = new URL(url);
  const secret = await setSecret(hosted, by, "outgoing", { overlapMinutes: 0 });
  await team.records.transact([
    destinations.overwrite(ONLY, { sealedUrl: await seal(hosted, url), host, stoppedAt: null, pausedUntil: null }),
    lastDeliveries.remove(ONLY),
    auditEntry(team, by, "webhook.destination-set", host),
  ]);
  return secret;
}

export function removeDestination(): RecordWrite[] {
  return [destinations.remove(ONLY), lastDeliveries.remove(ONLY), signingSecrets.remove("outgoing")];
}

/** Keeps an event for the team's webhook. False if it has none that is on, or has had this event before. */
export async function keepForDelivery({ records, clock }: Deliverer["team"], event: DomainEvent): Promise<boolean> {
  const destination = TOLD_EVENTS.includes(event.type) && (await destinations.get(records, ONLY));
  if (!destination || destination.value.stoppedAt) return false;
  return tryWrite(records, [keptEvents.put(event.id, null), addTask({ clock }, "deliver", event.id, { event })]);
}

export function isPaused(destination: Row<Destination> | undefined, now: string): boolean {
  return now < (destination?.value.pausedUntil ?? "");
}

/** A failure is the team's to mend, so it is shown to the team, and tried again by the tick. */
export async function deliverDue(hosted: Deliverer): Promise<void> {
  const { team } = hosted;
  const { records, clock, signal } = team;
  // A minute's grace, because the tick that called for this may have a clock that is ahead.
  const due = (await listTasks(records, "deliver")).filter(({ value }) => value.dueAt <= addMinutes(clock.now(), 1));
  for (const task of due.sort((a, b) => a.value.addedAt.localeCompare(b.value.addedAt))) {
    const destination = await destinations.get(records, ONLY);
    if (signal.aborted || isPaused(destination, clock.now())) return;
    const { target: id, event, addedAt, claims } = task.value;
    if (event === undefined || destination === undefined || destination.value.stoppedAt) {
      await records.transact([finishTask("deliver", id)]);
      continue;
    }
    // The claim lasts until the next attempt is due, so a failure needs no further write.
    if (!(await tryWrite(records, [claimTask(team, task, FIRST_RETRY_MINUTES * 2 ** claims)]))) continue;
    const failure = await send(hosted, destination.value, event, addedAt).then(
      () => null,
      (error: unknown) => (error instanceof DeliveryRefusedError ? heed(hosted, destination, error) : messageOf(error)),
    );
    await records.transact([
      lastDeliveries.overwrite(ONLY, { at: clock.now(), event: id, failure: failure && shorten(failure, 300) }),
      ...(failure === null || claims + 1 >= ATTEMPTS ? [finishTask("deliver", id)] : []),
    ]);
  }
}

/** Does as a refusal asks, unless the address has been set again meanwhile. Gives what the team is shown. */
async function heed({ team }: Deliverer, row: Row<Destination>, refusal: DeliveryRefusedError): Promise<string> {
  const { status, retryAfterMs, message } = refusal;
  const now = team.clock.now();
  const change = (changes: Partial<Destination>): Promise<unknown> =>
    tryWrite(team.records, [destinations.put(ONLY, { ...row.value, ...changes }, row)]);
  if (status === 410) {
    await change({ stoppedAt: now });
    const stopped = `${message} Nothing more is sent until the webhook's address is set again.`;
    team.progress.warn(stopped);
    return stopped;
  }
  if (!retryAfterMs) return message;
  const pausedUntil = addMinutes(now, Math.min(retryAfterMs / 60_000, LONGEST_PAUSE_MINUTES));
  await change({ pausedUntil });
  return `${message} It asked to be sent nothing until ${pausedUntil}.`;
}

/** Signed per Standard Webhooks. Slack shows `text`, and ignores the rest. */
async function send(hosted: Deliverer, { sealedUrl }: Destination, event: DomainEvent, at: string): Promise<void> {
  const details = event.type === "digest.ready" ? linesOfDigest(event).map(({ text }) => `• ${text}`) : [];
  const text = escapeSlack([`[${hosted.name}] ${headlineOf(event)}`, ...details].map(oneLine).join("\n"));
  const { type, ...data } = event;
  const body = Buffer.from(
    JSON.stringify({ type, timestamp: at, data: { ...data, team: hosted.name }, text, mrkdwn: false }),
  );
  const timestamp = String(unixTime());
  const signatures = (await secretsOf(hosted, "outgoing")).map((secret) =>
    standardSignature(secret, event.id, timestamp, body),
  );
  const url = await unseal(hosted, sealedUrl);
  if (url === undefined)
    throw new DarwinError("The service's encryption key has changed. Set the webhook's URL again.");
  await hosted.service.courier.post(url, body, {
    "content-type": "application/json",
    "webhook-id": event.id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.join(" "),
  });
}

import { randomBytes } from "node:crypto";
import { z } from "zod";
import { InputError } from "#core/base";
import { retryOnConflict, Table } from "#core/store";
import { auditEntry } from "./audit.js";
import { afterRotation, stillTaken } from "./rotation.js";
import type { Hosted } from "./service.js";
import type { Team } from "./team.js";
import { MASTER_KEY, type Owner, seal, unseal } from "./vault.js";

export const Webhook = z.enum(["standard", "github", "slack", "outgoing"]);
export type Webhook = z.infer<typeof Webhook>;

const STANDARD_SECRET = /^whsec_[A-Za-z\d+/]{32,}={0,2}$/;

const OldSecret = z.object({ sealed: z.string(), until: z.string() });
const Signing = z.object({
  sealed: z.string(),
  setAt: z.string(),
  previous: OldSecret.nullable(),
  earlier: z.array(OldSecret).default([]),
});

export const signingSecrets = new Table("webhook-secret", Signing);

/** The secrets that sign for a webhook now: its own, and for a while those before. None if it isn't set up. */
export async function secretsOf(
  hosted: Owner & { team: Pick<Team, "records" | "clock" | "progress"> },
  webhook: Webhook,
): Promise<string[]> {
  const { records, clock, progress } = hosted.team;
  const signing = await signingSecrets.find(records, webhook);
  if (signing === undefined) return [];
  const valid = [signing, ...stillTaken(signing, clock.now())];
  const opened = await Promise.all(valid.map(({ sealed }) => unseal(hosted, sealed)));
  if (opened[0] === undefined)
    progress.warn(
      `The ${webhook} webhook's secret was stored under another ${MASTER_KEY}. Put that back, or set the secret again.`,
    );
  return opened.filter((secret) => secret !== undefined);
}

/** Makes one up unless it is given, and returns it. */
export async function setSecret(
  hosted: Hosted,
  by: string,
  webhook: Webhook,
  { secret: given, overlapMinutes }: { secret?: string | undefined; overlapMinutes: number },
): Promise<string> {
  if (webhook === "slack" && given === undefined)
    throw new InputError("Slack chooses the secret. Send the app's Signing Secret as secret.");
  const secret = given ?? `whsec_${randomBytes(32).toString("base64")}`;
  if ((webhook === "standard" || webhook === "outgoing") && !STANDARD_SECRET.test(secret))
    throw new InputError("secret must be whsec_ and then at least 24 bytes in base64. Leave it out to have one made.");
  const { team } = hosted;
  const [sealed, setAt] = [await seal(hosted, secret), team.clock.now()];
  await retryOnConflict(async () => {
    const row = await signingSecrets.get(team.records, webhook);
    const replaced = row
      ? afterRotation(row.value, { sealed: row.value.sealed }, setAt, overlapMinutes)
      : { previous: null, earlier: [] };
    await team.records.transact([
      signingSecrets.put(webhook, { sealed, setAt, ...replaced }, row),
      auditEntry(team, by, "webhook.secret-set", webhook),
    ]);
  });
  return secret;
}

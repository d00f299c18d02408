import { z } from "zod";
import type { RecordWrite } from "#core/base";
import { newId, Table } from "#core/store";
import { redact, shorten } from "#core/text";
import type { Team } from "./team.js";

/** Stands in the audit log for whoever runs the service. No key can have this name. */
export const OPERATOR = "(operator)";

/** In one entry, which must fit a record. */
const MOST_DECISIONS = 20;

export const LoggedDecision = z.object({
  id: z.string().describe("Of what was decided on."),
  action: z.string(),
  skill: z.string().optional().describe("Set if it was for this skill alone."),
  reason: z.string().optional(),
});
export type LoggedDecision = z.infer<typeof LoggedDecision>;

export const AuditEntry = z.object({
  at: z.string(),
  by: z.string().describe("The name of the key."),
  action: z.string(),
  detail: z.string(),
  decided: z.array(LoggedDecision).optional(),
});

/** In order of time. */
export const auditLog = new Table("audit", AuditEntry);

export function auditEntry(
  { clock }: Team,
  by: string,
  action: string,
  detail: string,
  decisions: readonly LoggedDecision[] = [],
): RecordWrite {
  const at = clock.now();
  const safe = (text: string): string => shorten(redact(text), 1000);
  const decided = decisions
    .slice(0, MOST_DECISIONS)
    .map(({ reason, ...each }) => ({ ...each, ...(reason && { reason: safe(reason) }) }));
  return auditLog.put(newId("a", at), { at, by, action, detail: safe(detail), ...(decided.length > 0 && { decided }) });
}

export function audit(...entry: Parameters<typeof auditEntry>): Promise<void> {
  const [team] = entry;
  return team.records.transact([auditEntry(...entry)]);
}

import { z } from "zod";
import type { RecordWrite } from "#core/base";
import { newId, Table } from "#core/store";
import { redact, shorten } from "#core/text";
import type { Team } from "./team.js";

/** Stands in the audit log for whoever runs the service. No key can have this name. */
export const OPERATOR = "(operator)";

export const AuditEntry = z.object({
  at: z.string(),
  by: z.string().describe("The name of the key."),
  action: z.string(),
  detail: z.string(),
});

/** In order of time. */
export const auditLog = new Table("audit", AuditEntry);

export function auditEntry({ clock }: Team, by: string, action: string, detail: string): RecordWrite {
  const at = clock.now();
  return auditLog.put(newId("a", at), { at, by, action, detail: shorten(redact(detail), 1000) });
}

export function audit(team: Team, by: string, action: string, detail: string): Promise<void> {
  return team.records.transact([auditEntry(team, by, action, detail)]);
}

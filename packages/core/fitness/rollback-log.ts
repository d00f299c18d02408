import { dayOf } from "#core/base";
import { ECOSYSTEM_PATH, setRows, TABLES } from "#core/formats";
import { type Rollback, rollbacks } from "#core/records";
import { timeKey } from "#core/store";
import { type Change, rewrite, type Workspace } from "#core/workspace";
import type { Evidence } from "./evidence.js";
import { measure } from "./reading.js";
import { shown } from "./score.js";

/** A rollback's record and its row, with the EFS on the evidence as it is and as the rollback leaves it. */
export async function logRollback(
  workspace: Workspace,
  { id, title, ...given }: Omit<Rollback, "efsBefore" | "efsAfter"> & { id: string; title: string },
  evidence: Record<"before" | "after", Evidence>,
): Promise<Required<Omit<Change, "event">>> {
  const [efsBefore, efsAfter] = [measure(evidence.before).efs, measure(evidence.after).efs];
  const row = [
    dayOf(given.at, workspace.timeZone),
    title,
    given.reason,
    given.method,
    shown(efsBefore),
    shown(efsAfter),
  ];
  return {
    files: await rewrite(workspace, ECOSYSTEM_PATH, (log) => setRows(log, TABLES.rollbacks, new Map([[id, row]]))),
    records: [rollbacks.put(timeKey(given.at, id), { ...given, efsBefore, efsAfter })],
  };
}

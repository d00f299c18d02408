import { type SyncOptions, sync } from "#client/sync";
import type { Link, SyncReport } from "#client/team-folder";
import { describeConflict, describeMissing } from "../views/team.js";

/** A sync that another command makes. It warns of what is left out of step, and `isWhole` says that nothing is. */
export async function impliedSync(
  link: Link,
  push: SyncOptions["push"],
): Promise<Pick<SyncReport, "skipped"> & { isWhole: boolean }> {
  const { conflicts, problems, skipped, missing } = await sync(link, { push });
  if (missing.length > 0) link.ports.progress.warn(describeMissing(missing));
  for (const message of [...conflicts.map(describeConflict), ...problems]) link.ports.progress.warn(message);
  return { skipped, isWhole: conflicts.length + problems.length === 0 };
}

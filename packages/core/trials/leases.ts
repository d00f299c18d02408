import { z } from "zod";
import { addMinutes, type RecordWrite } from "#core/base";
import { getTrial } from "#core/records";
import { retryOnConflict, Table } from "#core/store";
import type { Team } from "#core/teams";

/** Twice the longest step. Each step renews the lease, so one that has run out has no execution behind it. */
export const LEASE_MINUTES = 30;

/** One for each trial that an execution has taken up. */
export const leases = new Table("lease", z.object({ until: z.string() }));

export function renewLease({ clock }: Team, trial: string): RecordWrite {
  return leases.overwrite(trial, { until: addMinutes(clock.now(), LEASE_MINUTES) });
}

export async function leasedTrials({ records, clock }: Team): Promise<{ running: string[]; stalled: string[] }> {
  const [rows, now] = [await leases.list(records), clock.now()];
  return {
    running: rows.filter(({ value }) => value.until > now).map(({ id }) => id),
    stalled: rows.filter(({ value }) => value.until <= now).map(({ id }) => id),
  };
}

/** A trial that isn't done keeps its lease, which is how the tick finds it again. */
export function releaseIfDone({ records }: Team, trial: string): Promise<void> {
  return retryOnConflict(async () => {
    const lease = await leases.get(records, trial);
    if (lease && (await getTrial(records, trial)).value.stage === "done")
      await records.transact([leases.delete(lease)]);
  });
}

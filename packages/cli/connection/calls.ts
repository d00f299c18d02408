// What several commands ask of the routes, where that takes more than a line.
import { type Client, list, take } from "#api/routes/client";
import { ROUTES } from "#api/routes/index";
import { InputError } from "#core/base";
import type { History } from "#core/jobs/report";
import { type Results, resultOfRun } from "#core/jobs/upkeep";
import type { Rollback } from "#core/records";
import type { RunRequest } from "#core/teams";

export async function runJob<Job extends RunRequest["job"]>(
  team: Client,
  job: Job,
  options: Omit<RunRequest, "job"> = {},
): Promise<NonNullable<Results[Job]>> {
  return resultOfRun(await team.call(ROUTES.startRun, { body: { job, ...options } }), job);
}

/** The latest trials, and their entries in the rollback log. */
export async function historyOf(team: Client, skill: string | undefined, limit: number): Promise<History> {
  // The route would take it for no filter, and so hide a script's unset variable.
  if (skill === "") throw new InputError('There is no skill "". Leave the name out to see every skill.');
  const trials = await take(list(team, ROUTES.listTrials, { skill, limit: Math.min(limit || 1, 100) }), limit);
  const oldest = trials.at(-1);
  const rollbacks: Rollback[] = [];
  if (oldest === undefined) return { trials, rollbacks };
  for await (const rollback of list(team, ROUTES.listReverts)) {
    if (rollback.at < oldest.createdAt) break;
    if (trials.some(({ id }) => id === rollback.trial)) rollbacks.push(rollback);
  }
  return { trials, rollbacks };
}

import { ROUTES } from "#api/routes/index";
import { DarwinError, InputError, type Progress, waitAfter } from "#core/base";
import type { Results, RunReport } from "#core/jobs/upkeep";
import type { TrialReport } from "#core/trials";
import type { ApiClient } from "./api-client.js";

/** A promotion or a revert takes seconds. At the slowest pace this is about two minutes. */
const MOST_POLLS_OF_A_TRIAL = 70;

/** Waits for a run and its trials, and gives what its job gave. */
export async function followRun<Job extends keyof Results>(
  client: ApiClient,
  progress: Progress,
  id: string,
  job: Job,
): Promise<NonNullable<Results[Job]>> {
  for (let polls = 0; ; polls++) {
    await client.pause(waitAfter(polls));
    const run = await client.call(ROUTES.getRun, { params: { id } });
    const trials = (run.result?.run ?? run.result?.sweep)?.skills.flatMap(({ trial }) => trial ?? []) ?? [];
    if (trials.length > 0)
      progress.update(`Trials of ${id}`, trials.filter(({ finished }) => finished).length, trials.length);
    if (run.finished) return run.result?.[job] ?? Promise.reject(failureOf(run));
  }
}

function failureOf({ id, state, failure }: RunReport): DarwinError {
  if (failure?.isInput) return new InputError(failure.message);
  return new DarwinError(failure?.message ?? `${id} was ${state}.`);
}

export async function followTrial(client: ApiClient, started: TrialReport): Promise<TrialReport> {
  let trial = started;
  for (let polls = 0; !trial.finished; polls++) {
    if (polls === MOST_POLLS_OF_A_TRIAL)
      throw new DarwinError(
        `The server has not finished ${trial.id} yet. "darwin diff ${trial.id}" shows where it stands.`,
      );
    await client.pause(waitAfter(polls));
    trial = await client.call(ROUTES.getTrial, { params: { id: trial.id } });
  }
  return trial;
}

import { z } from "zod";
import { ROUTES } from "#api/routes/index";
import { DarwinError, type Progress, waitAfter } from "#core/base";
import { type Results, type RunReport, resultOfRun } from "#core/jobs/upkeep";
import { TrialReport } from "#core/trials";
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
  return resultOfRun(await awaitRun(client, progress, id), job);
}

export async function awaitRun(client: ApiClient, progress: Progress, id: string): Promise<RunReport> {
  let wasWaiting = false;
  for (let polls = 0; ; polls++) {
    await client.pause(waitAfter(polls));
    const { progress: now } = await client.call(ROUTES.getRun, { params: { id }, query: { result: "false" } });
    if (now === null) return client.call(ROUTES.getRun, { params: { id } });
    const {
      steps: [first],
      ended,
      total,
      waiting,
    } = now;
    if (first) progress.update(`${first.skill}: ${first.step}`, ended, total);
    if (waiting && !wasWaiting) progress.warn(waiting);
    wasWaiting = waiting !== null;
  }
}

const WithTrials = z
  .object({ trial: TrialReport, trials: z.array(TrialReport), reverts: z.array(TrialReport) })
  .partial();

/** Waits for the trials that an answer names, and gives the answer with their last reports. */
export async function withTrialsEnded<Answer>(client: ApiClient, answer: Answer): Promise<Answer> {
  const { trial, trials, reverts } = WithTrials.safeParse(answer).data ?? {};
  const ended = (all: TrialReport[]): Promise<TrialReport[]> =>
    Promise.all(all.map((each) => followTrial(client, each)));
  return {
    ...answer,
    ...(trial && { trial: await followTrial(client, trial) }),
    ...(trials && { trials: await ended(trials) }),
    ...(reverts && { reverts: await ended(reverts) }),
  };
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

import { z } from "zod";
import { DarwinError, InputError, NotFoundError } from "#core/base";
import { resultOf } from "#core/jobs/improve";
import { spentOf } from "#core/llm";
import { getTrial } from "#core/records";
import { findTask, getDocument, type Row } from "#core/store";
import { Run, runs, type Team } from "#core/teams";
import { reportTrial, type TrialReport } from "#core/trials";
import { Results } from "./jobs.js";

export const RunSummary = Run.omit({ input: true, output: true });
export const RunReport = RunSummary.extend({
  finished: z.boolean().describe("Its job has ended, and so has each trial that it started."),
  result: Results.nullable().describe("What is known so far, under the job's name."),
});
export type RunReport = z.infer<typeof RunReport>;

/** What the job of a finished run gave. If it gave nothing, this throws why. */
export function resultOfRun<Job extends keyof Results>(
  { id, state, failure, result }: RunReport,
  job: Job,
): NonNullable<Results[Job]> {
  const given = result?.[job];
  if (given) return given;
  throw new (failure?.isInput ? InputError : DarwinError)(failure?.message ?? `${id} was ${state}.`);
}

export async function findRun({ records }: Team, id: string): Promise<Row<Run>> {
  const row = await runs.get(records, id);
  if (row === undefined) throw new NotFoundError(`There is no run ${id}.`);
  return row;
}

/** A job only starts its trials, so what it gave is brought up to date from them. */
export async function reportRun(team: Team, run: Run): Promise<RunReport> {
  const summary = RunSummary.parse(run);
  if (run.output === null) {
    const isOpen = run.state === "cancelled" ? await findTask(team.records, "run", run.id) : run.state !== "failed";
    return { ...summary, finished: !isOpen, result: null };
  }
  const result = await getDocument(team.blobs, Results, run.output);
  const trials: TrialReport[] = [];
  const swept = result.run ?? result.sweep;
  if (swept) {
    for (const [index, { trial }] of swept.skills.entries()) {
      if (trial && !trial.finished)
        swept.skills[index] = await resultOf(team, (await getTrial(team.records, trial.id)).value);
    }
    trials.push(...swept.skills.flatMap(({ trial }) => trial ?? []));
    Object.assign(swept, await spentOf(team, run.id));
  }
  const afresh = (reports: readonly TrialReport[]): Promise<TrialReport[]> =>
    Promise.all(reports.map(async ({ id }) => reportTrial(team, (await getTrial(team.records, id)).value)));
  if (result.discovery) {
    Object.assign(
      result.discovery,
      { proposals: await afresh(result.discovery.proposals) },
      await spentOf(team, run.id),
    );
    trials.push(...result.discovery.proposals);
  }
  const reverting = swept ?? result.scoring;
  if (reverting) {
    reverting.reverts = await afresh(reverting.reverts);
    trials.push(...reverting.reverts);
  }
  const finished = trials.every((trial) => trial.finished);
  return { ...summary, state: run.state === "done" && !finished ? "running" : run.state, finished, result };
}

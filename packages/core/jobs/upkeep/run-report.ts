import type { z } from "zod";
import { DarwinError, InputError, NotFoundError } from "#core/base";
import { resultOf } from "#core/jobs/improve";
import { spentOf } from "#core/llm";
import { trials } from "#core/records";
import { getDocument, type Row, tryWrite } from "#core/store";
import { type Run, RunStanding, runs, type Team } from "#core/teams";
import type { TrialReport } from "#core/trials";
import { Results } from "./jobs.js";
import { accountFor, handoverOf, RunSummary, summaryOf } from "./run-account.js";

export const RunReport = RunSummary.extend({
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

/** The first reader to find a run ended keeps that on its record, so a list of past runs costs one query. */
export async function summariseRun(team: Team, row: Row<Run>): Promise<RunSummary> {
  const { value: run } = row;
  if (run.ending) return summaryOf(run, run.ending, null);
  const summary = await accountFor(team, run, await resultsOf(team, run));
  if (summary.finished)
    await tryWrite(team.records, [runs.put(run.id, { ...run, ending: RunStanding.parse(summary) }, row)]);
  return summary;
}

/** A job only starts its trials, so what it gave is brought up to date from them. */
export async function reportRun(team: Team, row: Row<Run>): Promise<RunReport> {
  const { id, dryRun } = row.value;
  const [summary, result] = [await summariseRun(team, row), await resultsOf(team, row.value)];
  if (result === null || dryRun) return { ...summary, result };
  const afresh = (reports: readonly TrialReport[]): Promise<TrialReport[]> =>
    Promise.all(reports.map(async (report) => (await resultNow(team, id, report)).trial ?? report));
  const { discovery, scoring } = result;
  const swept = result.run ?? result.sweep;
  if (swept) {
    swept.skills = await Promise.all(swept.skills.map((each) => (each.trial ? resultNow(team, id, each.trial) : each)));
    swept.offer &&= (await resultNow(team, id, swept.offer)).trial;
    swept.secondLooks = await afresh(swept.secondLooks);
  }
  if (discovery) discovery.proposals = await afresh(discovery.proposals);
  for (const each of [swept, discovery]) if (each) Object.assign(each, await spentOf(team, id));
  for (const each of [swept, scoring]) if (each) each.reverts = await afresh(each.reverts);
  return { ...summary, result };
}

async function resultsOf({ blobs }: Team, { output }: Run): Promise<Results | null> {
  return output === null ? null : getDocument(blobs, Results, output);
}

/** What a later run made of a trial is that run's to show. */
async function resultNow(team: Team, run: string, stored: TrialReport): ReturnType<typeof resultOf> {
  const trial = await trials.find(team.records, stored.id);
  const own = trial && handoverOf(trial, run);
  if (trial && !own) return resultOf(team, trial);
  const { skill, verdict, reason } = { ...stored, ...own };
  const closed = { finished: true, state: verdict, waiting: false, needsDecision: false, choices: {} };
  return { skill, verdict, reason, trial: { ...stored, verdict, reason, ...closed } };
}

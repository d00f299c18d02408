import { z } from "zod";
import {
  contentId,
  InputError,
  InterruptedError,
  messageOf,
  PausedError,
  type RecordWrite,
  TooManyError,
} from "#core/base";
import { finishScoring, type ScoreResult, Scoring } from "#core/jobs/improve";
import { finishPush, Push } from "#core/jobs/sync";
import { CLAIM_MINUTES } from "#core/schedule";
import {
  addTask,
  claimTask,
  findTask,
  finishTask,
  getDocument,
  isDue,
  listTasks,
  newId,
  pointers,
  putDocument,
  retryOnConflict,
} from "#core/store";
import { audit, auditEntry, type Hosted, type Run, RunRequest, runs, type Team } from "#core/teams";
import { redact, shorten } from "#core/text";
import { Workspace } from "#core/workspace";
import { performJob, type Results } from "./jobs.js";
import { accountFor } from "./run-account.js";
import { findRun, RunReport, reportRun, summariseRun } from "./run-report.js";

const MAX_OPEN_RUNS = 20;

/**
 * The newest run of each job and skill, kept beside the other keys that tell a repeated request. Two requests at once
 * both write it, so one of them finds the other's run.
 */
const latestRequests = pointers("delivery");

export const StartedRun = RunReport.extend({
  duplicate: z.boolean().describe("The same run was already going. This is that one, and no other was started."),
});
export type StartedRun = z.infer<typeof StartedRun>;

/** With `isAfterChange`, a run that has begun won't do, since it may have read the files before they changed. */
export async function startRun(
  hosted: Hosted,
  by: string,
  request: RunRequest,
  { isAfterChange = false } = {},
): Promise<StartedRun> {
  await checkRun(hosted, request);
  const { team } = hosted;
  const key = contentId("run", request.job, request.skill ?? null);
  return retryOnConflict(async () => {
    const latest = await latestRequests.get(team.records, key);
    const row = latest && (await runs.get(team.records, latest.value));
    if (row && asksTheSame(row.value, request)) {
      const { state } = await summariseRun(team, row);
      if (state === "queued" || (state === "running" && !isAfterChange))
        return { ...(await reportRun(team, row)), duplicate: true };
    }
    const id = newId("run", team.clock.now());
    const run = await queueRun(hosted, by, { ...request, input: null }, id, [latestRequests.put(key, id, latest)]);
    return { ...run, duplicate: false };
  });
}

function asksTheSame(run: Run, request: RunRequest): boolean {
  return RunRequest.keyof().options.every((field) => (run[field] ?? false) === (request[field] ?? false));
}

/** For a command in a folder, which waits for the job and hears its errors. Nobody need follow it, so no run is stored. */
export async function runAtOnce(hosted: Hosted, by: string, request: RunRequest): Promise<StartedRun> {
  await checkRun(hosted, request);
  const { team } = hosted;
  const createdAt = team.clock.now();
  const id = newId("run", createdAt);
  await audit(team, by, "run.started", `${id}, ${request.job}`);
  const result = await work(team, { ...request, id, input: null });
  const run = { ...request, id, by, createdAt, state: "done", failure: null } as const;
  return { ...(await accountFor(team, run, result)), finished: true, result, duplicate: false };
}

async function checkRun({ team, profile }: Hosted, { job, skill, dryRun }: RunRequest): Promise<void> {
  if (profile.paused) throw new PausedError();
  if (dryRun && job !== "sweep") throw new InputError('dryRun is only for the job "sweep".');
  const workspace = await Workspace.currentWithSettings(team);
  if (skill !== undefined) workspace.skill(skill);
}

/** For a push that is too much work for one request. */
export async function startPush(hosted: Hosted, by: string, push: Push): Promise<RunReport> {
  return queueRun(hosted, by, { job: "push", input: await putDocument(hosted.team.blobs, push) });
}

/** Scores within the request if it can. What outlasts the request, or a caller won't wait for, goes on as a run. */
export async function scoreOrStartRun(
  hosted: Hosted,
  by: string,
  scoring: Scoring,
  prefersRun: boolean,
): Promise<ScoreResult | { run: string }> {
  const { team } = hosted;
  const id = newId("run", team.clock.now());
  if (!prefersRun || scoring.outputs.every(({ forJudge }) => forJudge === null)) {
    try {
      return await finishScoring(team, scoring, id);
    } catch (error) {
      if (!(error instanceof InterruptedError)) throw error;
    }
  }
  const outputs = scoring.outputs.map((each) => ({ ...each, file: redact(each.file) }));
  const input = await putDocument(team.blobs, { ...scoring, outputs });
  return { run: (await queueRun(hosted, by, { job: "scoring", skill: scoring.skill, input }, id)).id };
}

async function queueRun(
  { team, name, service }: Hosted,
  by: string,
  what: Pick<Run, "job" | "skill" | "input">,
  id = newId("run", team.clock.now()),
  writes: readonly RecordWrite[] = [],
): Promise<RunReport> {
  if ((await listTasks(team.records, "run")).length >= MAX_OPEN_RUNS)
    throw new TooManyError(`A team may have ${MAX_OPEN_RUNS} runs waiting. Cancel some, or wait for them.`, 30);
  const createdAt = team.clock.now();
  const run: Run = { ...what, id, by, createdAt, state: "queued", failure: null, output: null, ending: null };
  await team.records.transact([
    ...writes,
    runs.put(id, run),
    addTask(team, "run", id, { minutes: 1 }),
    auditEntry(team, by, "run.started", `${id}, ${run.job}`),
  ]);
  // The run is stored, so the tick finds it if the queue is down.
  await service.queue(name, { kind: "run", id }).catch((error: unknown) => team.progress.warn(messageOf(error)));
  return { ...(await accountFor(team, run, null)), result: null };
}

export async function performRun(team: Team, id: string): Promise<void> {
  const run = await claim(team, id);
  if (run === undefined) return;
  try {
    await end(team, id, { state: "done", output: await putDocument(team.blobs, await work(team, run)) });
  } catch (error) {
    if (error instanceof InterruptedError) return team.records.transact([addTask(team, "run", id)]);
    const failure = { message: shorten(redact(messageOf(error)), 2000), isInput: error instanceof InputError };
    if (!failure.isInput) team.progress.warn(`${id} failed: ${failure.message}`);
    await end(team, id, { state: "failed", failure });
  }
}

/** A run with an input carries on a push or a scoring that a request began. */
async function work(
  team: Team,
  { id, job, skill, maxCalls, tokenBudget, shorten, dryRun, input }: Pick<Run, "id" | "input" | keyof RunRequest>,
): Promise<Results> {
  if (job === "push") return { push: await finishPush(team, await getDocument(team.blobs, Push, input ?? "")) };
  if (input !== null) return { scoring: await finishScoring(team, await getDocument(team.blobs, Scoring, input), id) };
  return performJob(team, job, { id, skill, maxCalls, tokenBudget, shorten, dryRun });
}

function claim(team: Team, id: string): Promise<Run | undefined> {
  const { records } = team;
  return retryOnConflict(async () => {
    const [task, row] = [await findTask(records, "run", id), await runs.get(records, id)];
    if (!task || !row || (row.value.state === "running" && !isDue(team, task))) return undefined;
    if (row.value.state !== "queued" && row.value.state !== "running")
      return void (await records.transact([finishTask("run", id)]));
    await records.transact([
      claimTask(team, task, CLAIM_MINUTES),
      runs.put(id, { ...row.value, state: "running" }, row),
    ]);
    return row.value;
  });
}

function end({ records }: Team, id: string, ending: Partial<Run>): Promise<void> {
  return retryOnConflict(async () => {
    const row = await runs.get(records, id);
    if (row === undefined) return;
    const kept = row.value.state === "cancelled" ? { state: row.value.state } : {};
    await records.transact([
      runs.put(id, { ...row.value, ...ending, ...kept, input: null }, row),
      finishTask("run", id),
    ]);
  });
}

/** Its trials stop before their next model call. An edit that has passed the gate is still promoted. */
export async function cancelRun(team: Team, by: string, id: string): Promise<RunReport> {
  await retryOnConflict(async () => {
    const row = await findRun(team, id);
    if (row.value.state === "cancelled" || (await summariseRun(team, row)).finished) return;
    await team.records.transact([
      runs.put(id, { ...row.value, state: "cancelled" }, row),
      ...(row.value.state === "queued" ? [finishTask("run", id)] : []),
      auditEntry(team, by, "run.cancelled", id),
    ]);
  });
  return reportRun(team, await findRun(team, id));
}

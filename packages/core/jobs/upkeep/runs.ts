import { InputError, InterruptedError, messageOf, PausedError, TooManyError } from "#core/base";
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
  putDocument,
  retryOnConflict,
} from "#core/store";
import { audit, auditEntry, type Hosted, type Run, type RunRequest, runs, type Team } from "#core/teams";
import { redact, shorten } from "#core/text";
import { Workspace } from "#core/workspace";
import { performJob, type Results } from "./jobs.js";
import { findRun, type RunReport, reportRun } from "./run-report.js";

const MAX_OPEN_RUNS = 20;

export async function startRun(hosted: Hosted, by: string, request: RunRequest): Promise<RunReport> {
  await checkRun(hosted, request);
  return queueRun(hosted, by, { ...request, input: null });
}

/** For a command in a folder, which waits for the job and hears its errors. Nobody need follow it, so no run is stored. */
export async function runAtOnce(hosted: Hosted, by: string, request: RunRequest): Promise<RunReport> {
  await checkRun(hosted, request);
  const { team } = hosted;
  const createdAt = team.clock.now();
  const id = newId("run", createdAt);
  await audit(team, by, "run.started", `${id}, ${request.job}`);
  const result = await work(team, { ...request, id, input: null });
  return { ...request, id, by, createdAt, state: "done", failure: null, finished: true, result };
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
): Promise<RunReport> {
  if ((await listTasks(team.records, "run")).length >= MAX_OPEN_RUNS)
    throw new TooManyError(`A team may have ${MAX_OPEN_RUNS} runs waiting. Cancel some, or wait for them.`, 30);
  const createdAt = team.clock.now();
  const run: Run = { ...what, id, by, createdAt, state: "queued", failure: null, output: null };
  await team.records.transact([
    runs.put(id, run),
    addTask(team, "run", id, { minutes: 1 }),
    auditEntry(team, by, "run.started", `${id}, ${run.job}`),
  ]);
  // The run is stored, so the tick finds it if the queue is down.
  await service.queue(name, { kind: "run", id }).catch((error: unknown) => team.progress.warn(messageOf(error)));
  return reportRun(team, run);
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
    if (row.value.state === "cancelled" || (await reportRun(team, row.value)).finished) return;
    await team.records.transact([
      runs.put(id, { ...row.value, state: "cancelled" }, row),
      ...(row.value.state === "queued" ? [finishTask("run", id)] : []),
      auditEntry(team, by, "run.cancelled", id),
    ]);
  });
  return reportRun(team, (await findRun(team, id)).value);
}

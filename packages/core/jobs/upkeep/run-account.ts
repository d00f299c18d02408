import { z } from "zod";
import { type Calls, callsOf } from "#core/llm";
import { type Ending, isInCanary, type Stage, type Trial, trials } from "#core/records";
import { findTask, listTasks } from "#core/store";
import { Run, RunStanding, type Team } from "#core/teams";
import { durationInWords } from "#core/text";
import type { Results } from "./jobs.js";
import { judgeRun, type Part } from "./run-outcome.js";

/** A shorter silence is an ordinary call. */
const QUIET_SECONDS = 30;

const STEPS: Record<Exclude<Stage, "done">, string> = {
  replay: "Replaying past mistakes",
  propose: "Preparing the edit",
  sandbox: "Running the cases",
  score: "Scoring the replies",
  gate: "Comparing the versions",
  draft: "Drafting checks",
  canary: "Starting the canary",
  promote: "Promoting the edit",
  check: "Checking the promotion",
  revert: "Taking the edit out",
};

const RunProgress = z.object({
  ended: z.int(),
  total: z.int().describe("How many trials it has. 0 until its job has started them."),
  steps: z.array(z.object({ skill: z.string(), step: z.string() })).describe("What each trial at work is doing."),
  waiting: z.string().nullable().describe("Set while a model has been silent for a while."),
});
type RunProgress = z.infer<typeof RunProgress>;

const Asked = Run.omit({ input: true, output: true, ending: true });
type Asked = z.infer<typeof Asked>;

export const RunSummary = Asked.extend({
  state: Run.shape.state.describe("`outcome`, with `partly-failed` and `stopped` as `done`."),
  ...RunStanding.shape,
  finished: z.boolean().describe("Its job has ended, and so has each trial that it started."),
  progress: RunProgress.nullable().describe("Null once it has finished."),
});
export type RunSummary = z.infer<typeof RunSummary>;

/** The one account of a run, from its job, its trials and its model calls. */
export async function accountFor(team: Team, run: Asked, results: Results | null): Promise<RunSummary> {
  const parts = results && !run.dryRun ? await partsOf(team, run.id, results) : [];
  const calls = await callsOf(team, run.id);
  const steps = parts.flatMap(({ skill, step }) => (step ? { skill, step } : []));
  const isOpen = steps.length > 0 || (results === null && (await isJobOpen(team, run)));
  const standing = judgeRun({ ...run, isOpen, results, parts, calls });
  const total = parts.filter(({ hasTrial }) => hasTrial).length;
  const progress = { ended: total - steps.length, total, steps, waiting: silenceInWords(team, calls) };
  return summaryOf(run, standing, isOpen ? progress : null);
}

export function summaryOf(run: Asked, standing: RunStanding, progress: RunProgress | null): RunSummary {
  const { outcome, causes } = standing;
  const cause = outcome === "failed" && { message: causes.map(({ message }) => message).join(" "), isInput: false };
  return {
    ...Asked.parse(run),
    ...standing,
    state: outcome === "partly-failed" || outcome === "stopped" ? "done" : outcome,
    failure: run.failure ?? (cause || null),
    finished: progress === null,
    progress,
  };
}

/** How a trial stood for this run, if a later one has taken it over. */
export function handoverOf({ sweep, handovers }: Trial, run: string): Ending | undefined {
  return sweep === run ? undefined : handovers?.findLast((each) => each.sweep === run);
}

async function isJobOpen({ records }: Team, { id, state }: Asked): Promise<boolean> {
  return state === "cancelled" ? (await findTask(records, "run", id)) !== undefined : state !== "failed";
}

async function partsOf({ records, workflows }: Team, run: string, results: Results): Promise<Part[]> {
  const swept = results.run ?? results.sweep;
  const reverts = (swept ?? results.scoring)?.reverts ?? [];
  const others = [...(results.discovery?.proposals ?? []), ...reverts];
  const ids = [...(swept?.skills.flatMap(({ trial }) => trial ?? []) ?? []), ...others].map(({ id }) => id);
  const found = await trials.findMany(records, [...new Set(ids)]);
  const tasks = found.some(({ stage }) => stage !== "done") ? await listTasks(records, "trial") : [];
  const inLine = [
    ...tasks.flatMap(({ value }) => (value.claims === 0 ? value.target : [])),
    ...(workflows.heldBack ?? []),
  ];
  const untried = swept?.skills.filter(({ trial }) => trial === null) ?? [];
  const { problems = [] } = results.scoring ?? results.calibration ?? {};
  return [
    ...found.map((trial) => {
      // A revert that came afterwards is not this run's doing.
      const isOwnRevert = trial.revert?.by === "check" || reverts.some(({ id }) => id === trial.id);
      const part = partOf(isOwnRevert ? trial : { ...trial, revert: null }, run, inLine);
      return { ...part, skill: trial.skill, hasTrial: true };
    }),
    ...untried.map(({ skill, verdict, reason }) => ({ skill, end: verdict, reason })),
    ...problems.map(({ skill, message }) => ({ skill, end: "failed" as const, reason: message })),
  ];
}

function partOf(trial: Trial, run: string, inLine: readonly string[]): Omit<Part, "skill"> {
  const { id, stage, verdict, reason, resumeAt, revert, draft } = trial;
  const own = handoverOf(trial, run);
  if (own) return { end: own.verdict === "failed" ? "failed" : "stopped", reason: own.reason };
  if (stage !== "done") return { step: inLine.includes(id) ? "Waiting its turn" : STEPS[stage], reason };
  if (revert?.failure) return { end: "failed", reason: revert.failure };
  if (revert?.at) return { end: "reverted", reason };
  if (trial.approval && verdict === "promoted") return { end: "awaiting-approval", reason };
  if (isInCanary(trial)) return { end: "canary", reason };
  if (verdict === "failed") return { end: verdict, reason };
  if (resumeAt !== null) return { end: "stopped", reason };
  const needsChecks = draft !== null && (verdict === "not-sandboxed" || verdict === "indecisive");
  return { end: needsChecks ? "drafted" : (verdict ?? "indecisive"), reason };
}

function silenceInWords({ clock }: Team, { silence, refusals }: Calls): string | null {
  const seconds = silence ? (Date.parse(clock.now()) - Date.parse(silence.since)) / 1000 : 0;
  if (silence === null || seconds < QUIET_SECONDS || refusals.length > 0) return null;
  return `Waiting for ${silence.model}, which has not answered for ${durationInWords(seconds)}.`;
}

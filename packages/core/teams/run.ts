import { z } from "zod";
import { BudgetError, type Records } from "#core/base";
import { Table } from "#core/store";
import type { Profile } from "./profile.js";

export const RunRequest = z.object({
  job: z
    .enum(["run", "scoring", "consolidation", "harvest", "sweep", "calibration", "discovery", "verification"])
    .default("run")
    .describe("`run` is the whole loop."),
  skill: z.string().max(200).optional(),
  maxCalls: z.int().min(0).optional(),
  tokenBudget: z.int().min(0).optional(),
  shorten: z.boolean().optional().describe("For a sweep: try to shorten each skill that has no new evidence."),
  dryRun: z.boolean().optional().describe("For a sweep: say what would be tried, and call no model."),
});
export type RunRequest = z.infer<typeof RunRequest>;

/** How a run stands, in the words that every page and command shows. */
export const RunStanding = z.object({
  outcome: z
    .enum(["queued", "running", "done", "partly-failed", "stopped", "failed", "cancelled"])
    .describe("`stopped` is by a budget, a pause, the lack of a model or a later run. The next run carries on."),
  summary: z.string(),
  causes: z
    .array(z.object({ message: z.string(), skills: z.array(z.string()) }))
    .describe("Why work failed or stopped: each cause once, with the skills that it held up."),
  modelCalls: z.int(),
});
export type RunStanding = z.infer<typeof RunStanding>;

/** A job that someone asked the service for. If it sweeps, the sweep has the run's id. */
export const Run = RunRequest.extend({
  job: z.enum([...RunRequest.shape.job.unwrap().options, "push"]),
  id: z.string(),
  by: z.string(),
  createdAt: z.string(),
  state: z.enum(["queued", "running", "done", "failed", "cancelled"]),
  failure: z.object({ message: z.string(), isInput: z.boolean() }).nullable(),
  /** The documents that hold what a push was given, and what the job gave. */
  input: z.string().nullable(),
  output: z.string().nullable(),
  /** Kept once its job and its trials have all ended. */
  ending: RunStanding.nullable().default(null),
});
export type Run = z.infer<typeof Run>;

/** In order of time. */
export const runs = new Table("run", Run);

export const NEXT_SWEEP = "The next sweep carries on from here.";

/** A trial that is stopped this way keeps its place, as one does that runs out of budget. */
export async function refuseIfHalted(records: Records, profile: Profile | undefined, sweep: string): Promise<void> {
  if (profile?.paused) throw new BudgetError(`The team was paused. ${NEXT_SWEEP}`);
  if ((await runs.find(records, sweep))?.state === "cancelled")
    throw new BudgetError(`The run was cancelled. ${NEXT_SWEEP}`);
}

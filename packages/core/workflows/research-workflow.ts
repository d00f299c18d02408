import { z } from "zod";
import {
  ConflictError,
  DarwinError,
  InterruptedError,
  ModelThrottledError,
  type ResearchExecution,
  ServiceBusyError,
} from "#core/base";
import { SliceEnded } from "#core/llm";
import { findResearch, type Inquiry, inquiriesOf, type Research, ResearchContext, researches } from "#core/research";
import { withoutRepeats } from "#core/research/checking";
import { challenge, compose, investigate, plan, publish } from "#core/research/steps";
import { finishTask, renewTask, retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { asReason, Failure, readCause } from "./failure.js";
import { CATCH_ALL, type State, type TaskState, task, type WorkflowDefinition } from "./states.js";

/** The error of an execution whose failure is already stored on its research. */
const RECORDED_RESEARCH_FAILURE = "ResearchFailed";

/** What Lambda calls a process that died. Little is lost with it, but a page may kill it again, so tries are few. */
const CRASHES: TaskState["Retry"][number] = {
  ErrorEquals: ["Lambda.Unknown", "Runtime.ExitError", "Runtime.OutOfMemory", "Sandbox.Timedout"],
  IntervalSeconds: 1,
  MaxAttempts: 2,
  BackoffRate: 2,
  JitterStrategy: "FULL",
};

export const RESEARCH_WORKFLOW: WorkflowDefinition = {
  Comment: "One research: plan, investigate the sub-questions in parallel, look for the other side, and write.",
  StartAt: "Plan",
  States: {
    ...inSlices("Plan", "SubQuestions"),
    SubQuestions: {
      Type: "Map",
      ItemsPath: "$.subQuestions",
      ItemProcessor: {
        StartAt: "Investigate",
        States: {
          Investigate: resumable("Investigate", "AfterInvestigate"),
          AfterInvestigate: {
            Type: "Choice",
            Choices: [{ Variable: "$.next", StringEquals: "again", Next: "Investigate" }],
            Default: "Investigated",
          },
          Investigated: { Type: "Succeed" },
        },
      },
      ResultPath: "$.subQuestions",
      Catch: CATCH_ALL,
      Next: "Challenge",
    },
    ...inSlices("Challenge", "Write"),
    ...inSlices("Write", "Done"),
    RecordFailure: task("RecordFailure", "Failed"),
    Failed: { Type: "Fail", Error: RECORDED_RESEARCH_FAILURE },
    Done: { Type: "Succeed" },
  },
};

function resumable(name: ResearchStepName, next: string): TaskState {
  const state = task(name, next);
  return { ...state, Retry: [...state.Retry, CRASHES] };
}

function inSlices(name: ResearchStepName, on: string): Record<string, State> {
  const Choices = Object.entries({ again: name, on, failed: "Failed" }).map(([next, Next]) => ({
    Variable: "$.next",
    StringEquals: next,
    Next,
  }));
  return {
    [name]: { ...resumable(name, `After${name}`), Catch: CATCH_ALL },
    [`After${name}`]: { Type: "Choice", Choices, Default: "Done" },
  };
}

/** Whatever else a home puts in, such as the team's name, is handed on, also to each sub-question. */
const Input = z.looseObject({
  research: z.string(),
  attempt: z.int(),
  subQuestion: z.int().optional(),
  failure: Failure.optional(),
});
type Input = z.infer<typeof Input>;

/** `again` follows a slice that ended with work left, and `failed` a failure that is already stored. */
type Next = "on" | "again" | "stop" | "failed";
type Outcome = { next: Next; subQuestions?: Input[] };

export type ResearchStep = (team: Team, input: unknown) => Promise<Input & Outcome>;

/** Every Task of the research workflow. A step whose work is stored does nothing, so any execution can start at the top. */
export const RESEARCH_STEPS = {
  Plan: step(async (team, research, input) => {
    const planned = research.plan ?? (await plan(await ResearchContext.open(team, research, "finding")));
    if (!research.plan) await change(team, research, (now) => ({ plan: now.plan ?? planned }));
    const { subQuestions = [] } = (await findResearch(team.records, research.id)).value.plan ?? {};
    return { next: "on", subQuestions: subQuestions.map((_, subQuestion) => ({ ...input, subQuestion })) };
  }),
  Investigate: step(async (team, research, { subQuestion = 0 }) => {
    await investigate(await ResearchContext.open(team, research, "finding"), subQuestion);
    return { next: "on" };
  }),
  Challenge: step(async (team, research) => {
    const { asked } = await inquiriesOf(team.records, research);
    if (!asked.every(isFinished)) return { next: "stop" };
    const claims = withoutRepeats(asked.flatMap((each) => each.claims));
    await challenge(await ResearchContext.open(team, research, "challenging"), claims);
    return { next: "on" };
  }),
  Write: step(async (team, research) => {
    const { asked, otherSide } = await inquiriesOf(team.records, research);
    if (!asked.every(isFinished) || !isFinished(otherSide)) return { next: "stop" };
    const context = await ResearchContext.open(team, research, "writing");
    await publish(context, await compose(context, asked, otherSide));
    return { next: "on" };
  }),
  RecordFailure: step(async (team, research, { failure }) => {
    await failResearch(team, research, readCause(failure));
    return { next: "stop" };
  }),
} satisfies Record<string, ResearchStep>;

export type ResearchStepName = keyof typeof RESEARCH_STEPS;

export function failResearch(team: Team, research: Research, cause: string): Promise<void> {
  return change(team, research, () => ({ state: "failed", failure: asReason(cause) }));
}

function isFinished(inquiry: Inquiry | undefined): inquiry is Inquiry {
  return inquiry?.isFinished === true;
}

function step(work: (team: Team, research: Research, input: Input) => Promise<Outcome>): ResearchStep {
  return async (team, raw) => {
    const { next: _next, subQuestions: _subQuestions, ...input } = Input.parse(raw);
    const { value: research } = await findResearch(team.records, input.research);
    if (research.attempt !== input.attempt) return { ...input, next: "stop" };
    if (research.state !== "running") return { ...input, next: research.state === "failed" ? "failed" : "stop" };
    try {
      await renewTask(team, "research", research.id);
      return { ...input, ...(await work(team, research, input)) };
    } catch (error) {
      return { ...input, next: await afterError(team, research, error) };
    }
  };
}

async function afterError(team: Team, research: Research, error: unknown): Promise<Next> {
  if (error instanceof SliceEnded || error instanceof ConflictError) return "again";
  // It stays as it is stored, for the tick or the next command.
  if (error instanceof InterruptedError) return "stop";
  // The workflow runs the step again, or catches the error.
  if (error instanceof ServiceBusyError || error instanceof ModelThrottledError || !(error instanceof DarwinError))
    throw error;
  await failResearch(team, research, error.message);
  return "failed";
}

/** Changes nothing once the research has ended, or another execution has taken it up. */
function change(
  { records }: Team,
  { id, attempt }: Research,
  changes: (now: Research) => Partial<Research>,
): Promise<void> {
  return retryOnConflict(async () => {
    const row = await findResearch(records, id);
    if (row.value.state !== "running" || row.value.attempt !== attempt) return;
    const changed = { ...row.value, ...changes(row.value) };
    await records.transact([
      researches.put(id, changed, row),
      ...(changed.state === "running" ? [] : [finishTask("research", id)]),
    ]);
  });
}

export async function afterResearch(team: Team, execution: ResearchExecution, failure: string | null): Promise<void> {
  if (failure !== null) await RESEARCH_STEPS.RecordFailure(team, { ...execution, failure: { Cause: failure } });
}

import { z } from "zod";
import { BudgetError, ConflictError, DarwinError, InterruptedError, NoModelError } from "../errors.js";
import { settle } from "../evolution/settle.js";
import { gate } from "../evolution/steps/gate.js";
import { check, promote } from "../evolution/steps/promote.js";
import { propose } from "../evolution/steps/propose.js";
import { revert } from "../evolution/steps/revert.js";
import { sandbox, score } from "../evolution/steps/sandbox.js";
import type { Step } from "../evolution/steps/step.js";
import { getTrial, type Stage } from "../evolution/trial.js";
import type { Team } from "../teams/team.js";
import { redact } from "../text/redact.js";
import { shorten } from "../text/wording.js";

const Input = z.object({ trial: z.string(), failure: z.object({ Cause: z.string().optional() }).optional() });

/** Only ids travel between states. */
export type StepOutput = { trial: string; stage: Stage };
export type StepHandler = (team: Team, input: unknown) => Promise<StepOutput>;

/** Every Task of the workflow. Each home binds this same table to its own way of running code. */
export const STEPS = {
  Load: handler(async (team, { trial }) => (await getTrial(team.records, trial)).value.stage),
  Propose: atStage("propose", propose),
  Sandbox: atStage("sandbox", sandbox),
  Score: atStage("score", score),
  Gate: atStage("gate", gate),
  Promote: atStage("promote", promote),
  Check: atStage("check", check),
  Revert: atStage("revert", revert),
  RecordFailure: handler((team, { trial, failure }) =>
    recordFailure(team, trial, failure?.Cause ?? "The step failed."),
  ),
} satisfies Record<string, StepHandler>;

export type StepName = keyof typeof STEPS;

function handler(work: (team: Team, input: z.infer<typeof Input>) => Promise<Stage>): StepHandler {
  return async (team, raw) => {
    const input = Input.parse(raw);
    return { trial: input.trial, stage: await work(team, input) };
  };
}

/** A step that finds the trial already past it does nothing, which is what makes it safe to run twice. */
function atStage(stage: Stage, step: Step): StepHandler {
  return handler(async (team, { trial }) => {
    const row = await getTrial(team.records, trial);
    if (row.value.stage !== stage) return row.value.stage;
    try {
      return await step(team, row);
    } catch (error) {
      // Another execution has the trial, or the user stopped it. Either way it stays as it is stored.
      if (error instanceof ConflictError || error instanceof InterruptedError) return "done";
      if (error instanceof BudgetError) return settle(team, row, "indecisive", error.message, stage);
      if (error instanceof NoModelError)
        return settle(team, row, "not-sandboxed", `${error.message} Nothing was tested.`, stage);
      if (error instanceof DarwinError) return recordFailure(team, trial, error.message);
      throw error;
    }
  });
}

async function recordFailure(team: Team, id: string, cause: string): Promise<Stage> {
  const row = await getTrial(team.records, id);
  const { stage, skill } = row.value;
  const reason = shorten(redact(cause), 2000);
  if (stage === "revert") {
    team.metrics.count("FailedReverts", { skill, trial: id, reason });
    await team.events.publish({ type: "revert.failed", skill, trial: id });
  }
  // Once an edit is live its verdict stands, and the stage is left for the next job to take up.
  if (stage === "revert" || stage === "check" || stage === "done") {
    team.progress.warn(`${skill}: ${reason}`);
    return "done";
  }
  return settle(team, row, "failed", reason, stage);
}

import type { Stage } from "#core/records";
import { CATCH_ALL, type State, task, type WorkflowDefinition } from "./states.js";
import type { StepName } from "./steps.js";

/** The error of an execution whose failure is already stored on its trial. */
export const RECORDED_FAILURE = "TrialFailed";

/** The steps that may follow each step. A stage that isn't listed ends the execution. */
const FLOW: { [Name in Exclude<StepName, "RecordFailure">]: Capitalize<Exclude<Stage, "done">>[] } = {
  Load: ["Propose", "Sandbox", "Score", "Gate", "Draft", "Promote", "Check", "Revert"],
  Propose: ["Propose", "Sandbox", "Draft", "Promote"],
  Sandbox: ["Sandbox", "Score", "Draft", "Promote"],
  Score: ["Gate", "Promote"],
  Gate: ["Propose", "Sandbox", "Draft", "Promote"],
  Draft: ["Draft", "Sandbox", "Promote"],
  Promote: ["Check"],
  Check: ["Revert"],
  Revert: [],
};

export const TRIAL_WORKFLOW: WorkflowDefinition = {
  Comment: "One skill's trial: propose, sandbox, score, gate, draft, promote and check, with a revert branch.",
  StartAt: "Load",
  States: {
    ...Object.fromEntries(Object.entries(FLOW).flatMap(([name, next]) => statesFor(name, next))),
    RecordFailure: task("RecordFailure", "Failed"),
    Failed: { Type: "Fail", Error: RECORDED_FAILURE },
    Done: { Type: "Succeed" },
  },
};

function statesFor(name: string, next: readonly string[]): [string, State][] {
  if (next.length === 0) return [[name, { ...task(name, "Done"), Catch: CATCH_ALL }]];
  const Choices = next.map((step) => ({ Variable: "$.stage", StringEquals: step.toLowerCase(), Next: step }));
  return [
    [name, { ...task(name, `After${name}`), Catch: CATCH_ALL }],
    [`After${name}`, { Type: "Choice", Choices, Default: "Done" }],
  ];
}

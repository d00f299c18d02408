// The two state machines, in States Language, with their tables of steps and their recovery.

export {
  afterResearch,
  failResearch,
  RESEARCH_STEPS,
  RESEARCH_WORKFLOW,
  type ResearchStepName,
} from "./research-workflow.js";
export { NO_TEAM, STEP_TIMEOUT_SECONDS, tasksOf, type WorkflowDefinition, withoutLongWaits } from "./states.js";
export { afterExecution, RECORDED_FAILURE, STEPS, type StepName, stepNamed, TRIAL_WORKFLOW } from "./trial-workflow.js";

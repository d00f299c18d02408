// The two state machines, in States Language, with their tables of steps and their recovery.

export { afterExecution, afterResearch } from "./recover.js";
export { failResearch, RESEARCH_STEPS, type ResearchStepName } from "./research-steps.js";
export { RESEARCH_WORKFLOW } from "./research-workflow.js";
export { NO_TEAM, STEP_TIMEOUT_SECONDS, tasksOf, type WorkflowDefinition, withoutLongWaits } from "./states.js";
export { STEPS, type StepName, stepNamed } from "./steps.js";
export { RECORDED_FAILURE, TRIAL_WORKFLOW } from "./trial-workflow.js";

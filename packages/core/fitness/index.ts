// Works out the Ecosystem Fitness Score from the evidence. It only measures: verification acts.

export { Activity, activities, NewActivity, Routing, routings, TaskType } from "./activity.js";
export { PROMPT_INVOCATIONS, shiftAfter } from "./adaptability-score.js";
export { type Agent, agentsOf, isSame, keyOf, withoutRetired } from "./agents.js";
export { asOf, type Evidence, gatherEvidence, madeBy, since } from "./evidence.js";
export { readingsIn } from "./history-rows.js";
export { measure, measureParts } from "./measure.js";
export { listed } from "./measured.js";
export { detectPhase, PhaseFinding, unusualPace } from "./phase.js";
export { agentFiles, getProject, noteVersions, storeSignals } from "./project.js";
export {
  DailyWork,
  jsonBytes,
  MAX_CHANGED_BYTES,
  MAX_CHANGED_PATHS,
  ProjectSignals,
  SIGNAL_DAYS,
} from "./project-signals.js";
export { scoreIn, scoreOfTallies, talliesOf } from "./quality-score.js";
export { compare, credited, describeFall, latestReadings, rounded, trendOver } from "./reading.js";
export { digestOutputs } from "./recent-outputs.js";
export { Relevance, relevanceOf } from "./relevance.js";
export { logRollback, shown } from "./rollback-log.js";
export { arrowOf, DIMENSIONS, Grade, gradeOf, isRegression, kept, Trend } from "./score.js";
export type { Note } from "./team-logs.js";
export { chainsIn, lately, MONTH, percent, QUARTER, rateOf } from "./windows.js";

// Use cases that take a signal in: a correction, a request, an activity, a chat or a changed file.

export { acceptSnapshot } from "./accept.js";
export { ActivityResult, Routed, recordActivity, routeTask } from "./activity.js";
export { ConsolidateResult, consolidate } from "./consolidate.js";
export {
  AgentName,
  CorrectionWords,
  CorrectResult,
  correct,
  NewCorrection,
  readCorrection,
  type Sender,
  titleOf,
  UNDATED,
  warningOn,
} from "./correct.js";
export { type Learned, type LearningPlan, learn, makeRulesOfLogs, planLearning, type TeamMemory } from "./learn.js";
export { NewRequest, RequestResult, RequestText, recordRequest } from "./request.js";
export { askingSoon, type Screen, screenCorrection, screenLater, screenSoon } from "./screen.js";
export { countTraces, deleteTraces, receiveSpans, takeInTraces } from "./traces.js";

// The one way to ask a model: budget, cache, retries and structured replies.

export { Answer, Asker, answers, askTwice, editorFor, excerpt, type Fault, LONGEST_ANSWER } from "./ask-for.js";
export { Limits, openBudget, spentOf } from "./budget.js";
export { askModel, callLimits, errorScope, tryModelsAgain } from "./model-calls.js";
export { inTime, Slice, SliceEnded } from "./slices.js";

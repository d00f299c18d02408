// The one way to ask a model: budget, cache, retries and structured replies.

export { Asker, editorFor, excerpt, namedEditor, StepAsker } from "./asker.js";
export { type Budget, type Calls, callsOf, Limits, openBudget, spentOf } from "./budget.js";
export { ReplyCache } from "./cache.js";
export { answersIn, type Fault, readAnswer, withFault } from "./json-reply.js";
export { askForAction, askModel, callLimits, errorScope, tryModelsAgain } from "./model-calls.js";
export { inParallel, inTime, Slice, SliceEnded } from "./slices.js";

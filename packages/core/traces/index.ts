// The trace: the steps of one piece of work, whichever client it came from.

export { hasGap, isCut, keepInPlace, keptTrace, lacksCalls, toKeep } from "./keep.js";
export { Context, Edit, lastReply, Step, ToolCall, Trace, traceOfReply, typedIn } from "./trace.js";
export { startsTurn, turnsOf } from "./turns.js";

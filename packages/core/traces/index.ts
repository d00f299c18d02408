// The trace: the steps of one piece of work, whichever client it came from.

export { hasGap, isCut, keepInPlace, keptTrace, lacksCalls, toKeep } from "./keep.js";
export {
  Context,
  Edit,
  lastReply,
  Step,
  startsTurn,
  ToolCall,
  Trace,
  traceOfReply,
  turnsOf,
  typedIn,
} from "./trace.js";

// Stores applications' traces, within each team's sampling rate, storage limit and retention.

export {
  AppTrace,
  bySession,
  MOVES_AT_ONCE,
  moveWrites,
  SHELVES,
  type Shelf,
  skillPrefix,
  tracesOfSkill,
  traceUse,
  traceUseOf,
} from "./app-trace.js";
export { listAppTraces } from "./list.js";
export { attributorFor, findAppTrace, latestAppTraces, openAppTrace, tracesOfSession } from "./open.js";
export { answeredTurn, outputIdOf, type Sampler, samplerFor } from "./outputs.js";
export { pack, traceParts, unpack } from "./parts.js";
export { queueTakeIn } from "./queue.js";
export { type StoredSpans, storeSpans, takeInLater } from "./store-spans.js";
export { storeTogether } from "./store-together.js";
export { attributeAgain, type Examine, hasTraces, shelveArrivals } from "./take-in.js";

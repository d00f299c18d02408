// Replays moments of stored traces with and without a rule, and checks the model's next action without running it.

export type { Version } from "./context.js";
export { findMoments, type Subject } from "./find-moments.js";
export type { Versions } from "./harm.js";
export { proveIdle } from "./idle.js";
export { isReplayDue, mayReplayAgain, proofKey, proveByReplay, unproved } from "./prove.js";
export { proposedSubject, subjectOf } from "./subjects.js";
export { FEWEST_CHATS, MOST_CHATS } from "./verdict.js";

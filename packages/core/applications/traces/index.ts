// Stores applications' traces, within each team's sampling rate, storage limit and retention.

export { AppTrace } from "./app-trace.js";
export { listAppTraces } from "./list.js";
export { findAppTrace, latestAppTraces, openAppTrace } from "./open.js";
export { type StoredSpans, storeSpans, takeInLater } from "./store-spans.js";
export { attributeAgain, hasTraces, shelveArrivals } from "./take-in.js";

// Use cases that measure and improve skills: scoring, harvests, sweeps, discovery and verification.

export { CalibrateResult, calibrate } from "./calibrate.js";
export { DiscoverResult, discover } from "./discover.js";
export { CitedRule } from "./offer-rules.js";
export { previewSweep } from "./preview-sweep.js";
export { RunResult, run } from "./run.js";
export {
  finishScoring,
  ScoredOutput,
  ScoreResult,
  Scoring,
  scoreNewOutputs,
  scoreOutputs,
  startScoring,
} from "./score.js";
export { resultOf, type SweepOptions, SweepResult, sweep } from "./sweep.js";
export { VerifyResult, verify, withBaseline } from "./verify.js";

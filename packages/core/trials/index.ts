// A trial is one attempt to improve one skill. This opens, starts, settles and reports it, and starts
// its revert when the breaker trips.

export {
  CANARY_MINUTES,
  canaryEnding,
  canaryNow,
  doubtAboutCanary,
  hasHadCanary,
  needsCanary,
  settleCanaries,
} from "./canary.js";
export { conclude, end, finish, stop, whyUntestable } from "./conclude.js";
export { draftSkill } from "./draft-skill.js";
export { enforceWatches, resumeRevert, startTrippedReverts } from "./enforce-watches.js";
export { latestTrials } from "./latest-trials.js";
export { changedSince, offeredTargets, offers, targetNamed, targetOf } from "./offer.js";
export { type Plan, planSkill } from "./plan.js";
export { followRenames } from "./rename.js";
export { awaitingSecondLook, keepOut, takeSecondLooks } from "./second-look.js";
export { closeEvidence, moveTrialsRules, rulesBehind, rulesFallingWith, settle, withRefusals } from "./settle.js";
export { generalFiles, planProofs, type Standing, standingSubjects, versionOf, versionsOf } from "./standing-proofs.js";
export { areRunsDue, proveByRuns, standingRuns } from "./standing-runs.js";
export {
  creditRules,
  finishIfDone,
  newTrial,
  openTrial,
  restartTrial,
  resumeTrials,
  runningTrials,
  startTrial,
  startWaitingTrials,
  storeAsLatest,
} from "./start.js";
export { advance, type Step } from "./step.js";
export { whyUnservable } from "./template.js";
export { hasFailedRevert, reportTrial, TrialReport } from "./trial-report.js";
export { Choice, standingOf, TrialStanding } from "./trial-state.js";

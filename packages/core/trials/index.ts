// A trial is one attempt to improve one skill. This opens, starts, settles and reports it.

export { conclude, end, finish, stop, whyUntestable } from "./conclude.js";
export { draftSkill } from "./draft-skill.js";
export { enforceWatches, resumeRevert, startTrippedReverts } from "./enforce-watches.js";
export { latestTrials } from "./latest-trials.js";
export { changedSince, offeredTargets, offers, targetNamed, targetOf } from "./offer.js";
export { creditRules, newTrial, openTrial, storeAsLatest } from "./open-trial.js";
export { type Plan, planSkill } from "./plan.js";
export { followRenames } from "./rename.js";
export { closeEvidence, moveTrialsRules, rulesBehind, rulesFallingWith, settle, withRefusals } from "./settle.js";
export { finishIfDone, restartTrial, resumeTrials, runningTrials, startTrial, startWaitingTrials } from "./start.js";
export { advance, type Step } from "./step.js";
export { hasFailedRevert, reportTrial, TrialReport } from "./trial-report.js";

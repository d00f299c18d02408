// Use cases in which a person decides: approving, rejecting, reverting and moving rules.

export { Assignment, assign } from "./assign.js";
export { approve, askedBy, Decided, findTrial, isId, reject, revert } from "./decide.js";
export { rollBackAction } from "./decide-action.js";
export { waitingDrafts } from "./decide-draft.js";
export { decideAndPlace, RulesOutcome } from "./decide-offer.js";
export {
  DecidedProposal,
  dropProposal,
  findProposal,
  keepProposal,
  proposalsWaiting,
  reportProposal,
} from "./decide-proposal.js";
export { DecidedRules, RuleDecision, RuleScope } from "./decide-rules.js";
export { Confirmed, KeptRule, keepRule } from "./keep-rule.js";
export { MarkedConflict, markConflict, NewConflict } from "./mark-conflict.js";
export { PlacedRules } from "./place-rules.js";
export { holdCorrection } from "./review.js";

// The nouns that the later layers share, each with its schema and its table: correction, rule,
// trial, watch, action, reading, chat and proposal.

export {
  Action,
  type ActionOf,
  actionIdOf,
  actions,
  CHECK_DAYS,
  currentTransition,
  Finding,
  failed,
  isInForce,
  isKind,
  type Kind,
  mayWait,
  newAction,
  OVERRIDE_DAYS,
  ofKind,
  passed,
  pending,
  waitingActions,
} from "./action.js";
export { Arms, Canary, CanaryReport, CanaryTest, canaryTests, Signal } from "./canary.js";
export { Chat, chats, Failure, stepKey, timeOfStep, traceOfChat, unreadTurns } from "./chat.js";
export { ChatIds } from "./chat-ids.js";
export {
  arrivalOf,
  askedAt,
  asLogged,
  type Content,
  Correction,
  contentKey,
  corrections,
  correctionsByContent,
  correctionsByTime,
  DELETED,
  latestCorrections,
  MAX_CORRECTION_LENGTH,
  requestKeyOf,
  Source,
  toConsolidate,
  toLog,
} from "./correction.js";
export { Feedback, feedback } from "./feedback.js";
export {
  allForgotten,
  BLANK,
  Erasure,
  erasureOf,
  ForgetResult,
  Forgotten,
  forgotten,
  forgottenIds,
  idToGive,
  isSentAgain,
  isUnder,
  joined,
  keyOf,
  STALE_COPIES,
  toDestroy,
  unforgottenId,
  Version,
  withoutForgottenSteps,
} from "./forgotten.js";
export { GuardState, guardId, guardStates, guardStops, isGuardId, RecordedStop } from "./guard.js";
export { GuardStop } from "./guard-stop.js";
export { Decision, describeProofs, Proof, proofs } from "./proof.js";
export { Check, Citation, isFromFeedback, isProposalId, Proposal, proposals, Quote } from "./proposal.js";
export { Change, Dimension, Measurement, Reading, readings } from "./reading.js";
export {
  latestRequests,
  MAX_REQUEST_LENGTH,
  Request,
  requestIdFor,
  requests,
  requestsBehind,
  storeRequest,
} from "./request.js";
export { Rollback, rollbacks } from "./rollback.js";
export {
  activeSkills,
  allRules,
  appliesIn,
  askedFor,
  isActive,
  isForAll,
  isHeld,
  isOneOff,
  isPassedOn,
  LISTED_CORRECTIONS,
  moveRules,
  Rule,
  RuleState,
  rules,
  rulesOf,
  State,
  skillSays,
  stateFor,
  stateOf,
  withState,
} from "./rule.js";
export { currentName, getSkillState, SkillState, skillStates } from "./skill-state.js";
export {
  Agreement,
  Candidate,
  chosenCandidate,
  Ending,
  eventAbout,
  FileEdit,
  filesOf,
  findLatestTrial,
  getTrial,
  hadOtherLimits,
  hasWinner,
  isInCanary,
  isLive,
  isOpen,
  isSplit,
  isTesting,
  isUnfinished,
  lapsedRules,
  nextRuleAlone,
  Revert,
  SearchStep,
  SecondLook,
  Stage,
  Trial,
  trials,
  trialsByTime,
  Verdict,
  waitsForPerson,
} from "./trial.js";
export { fixedBy, fixedIn, NO_RECURRENCE, Recurrence, recurred, sandboxOf, Watch } from "./watch.js";

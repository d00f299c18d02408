// Borges: stores corrections and chats, turns them into rules, and writes both to the logs.

export { Adviser, MOST_ASKED } from "./adviser.js";
export { type AsOfNow, rulesWith } from "./as-of-now.js";
export { errorWords, type Point, type RecentError, writeBriefing } from "./briefing.js";
export { scoreInChats } from "./chat-scores.js";
export {
  checksForChats,
  checksIn,
  type GivenChat,
  type IdentifiedChat,
  type Keeping,
  receiveChat,
  scoreChats,
  storeChats,
  updateChat,
} from "./chats.js";
export { Citation, citationsByModel, citationsFor, citationsIn, citationsOf, describeCitation } from "./citations.js";
export { COMPARED_AT_ONCE, type Known } from "./compare.js";
export {
  Conflict,
  conflictsAmong,
  isLineId,
  lineId,
  opposing,
  reinstated,
  rivalIn,
  Side,
  settleConflicts,
  standingLines,
} from "./conflicts.js";
export { distilRules, queuedCorrections } from "./distil.js";
export { findRules, type Part, partsOf, tokensOf } from "./find-rules.js";
export { HeldCorrection, heldCorrections } from "./held-correction.js";
export { FailureIndex, likeness, type Topics, together, topicsIn } from "./incidents.js";
export { type Instruction, instructionLines, instructionsIn } from "./instructions.js";
export { mentionOf, skillMatcherFor } from "./match-skill.js";
export { mergeProposals, proposalFor } from "./merge-proposals.js";
export { type OwnLearning, ownLearnings } from "./own-learnings.js";
export { Place } from "./places.js";
export { describeFiring, ProposalReport, reportProposals, summaryOf, waitingProposals } from "./proposal-report.js";
export { commitAndPublish, publishCorrections, publishRules } from "./publish.js";
export { entriesOf, readErrors } from "./read-errors.js";
export { type EditedLines, readRules } from "./read-rules.js";
export { noteReader, readersOf } from "./readers.js";
export { placeCorrection, recordCorrection, removeCorrections } from "./record.js";
export { type RulesNow, timesBackIn } from "./repeats.js";
export { closeQuestions, revisitRules } from "./revisit.js";
export { RuleBook } from "./rule-book.js";
export { applyChoice } from "./rule-decision.js";
export { entriesInForce, rulesIn, toRuleLine } from "./rule-line.js";
export { RuleStates, skillTexts, whyNotTold, withStates } from "./rule-report.js";
export { type RiskTest, riskTestFor, standingSafetyRules } from "./rule-risks.js";
export { ruleTexts } from "./rule-text.js";
export { type Asking, onlyProtects, screen, unhurried } from "./screening.js";
export { searchCorrections } from "./search-corrections.js";
export { FoundRules, RuleSearch, searchRules } from "./search-rules.js";
export { addedLines, addRules, editKeys, lineKey, unifiedDiff, withoutRules } from "./skill-edit.js";
export { clausesOf, meaningOf } from "./stance.js";
export { checksOf, Stopped, stoppedFor, withChats } from "./stopped.js";
export { InWords, inWords, timesBack } from "./stopped-words.js";
export { type GivenOutput, Output, outputs, outputsByTime, submitOutput, toScore } from "./submit-output.js";
export { Unmatched, unmatchedCorrections } from "./unmatched.js";
export { askAgain, correctionsWithoutRule, WithoutRule } from "./without-rule.js";
export { CHECKS_AT_ONCE, type Unchecked, writeChecks } from "./write-checks.js";

// Runs a skill on its cases, scores the replies, and decides at the gate whether an edit is better.

export {
  FALSE_PROMOTION_RATE,
  judgeCandidate,
  judgeEarly,
  judgeShorter,
  PairedCase,
  SECOND_SHARE,
  winsNeeded,
} from "./gate.js";
export { howToGiveTools, Materials, toolNeedIn, toolNeedOf } from "./materials.js";
export { bestExamples, Example, Examples, type Pairing, pair, tally } from "./pairing.js";
export { type Pruning, prune } from "./prune.js";
export { samplesFor } from "./sandbox.js";
export { Cost, casesOf, costOf, openSetup, setupFor, type TestSetup, unbiasedCases } from "./setup.js";

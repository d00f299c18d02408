// Runs a skill on its cases, scores the replies, and decides at the gate whether an edit is better.

export { type Bench, benchFor, Cost, casesOf, costOf, fairTo, openBench } from "./bench.js";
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
export { Example, Examples, mostTelling, type Pairing, pair, tally } from "./pairing.js";
export { type Pruning, prune } from "./prune.js";
export { samplesFor } from "./sandbox.js";

// Runs a skill on its cases, scores the replies, and decides at the gate whether an edit is better.

export { type Bench, benchFor, casesOf, fairTo, openBench } from "./bench.js";
export { Cost, costOf } from "./cost.js";
export { Example, Examples, mostTelling } from "./examples.js";
export {
  FALSE_PROMOTION_RATE,
  judgeCandidate,
  judgeEarly,
  judgeShorter,
  PairedCase,
  SECOND_SHARE,
  winsNeeded,
} from "./gate.js";
export { Materials } from "./materials.js";
export { type Pairing, pair, tally } from "./pairing.js";
export { type Pruning, prune } from "./prune.js";
export { samplesFor } from "./sandbox.js";
export { howToGiveTools, toolNeedIn, toolNeedOf } from "./tool-needs.js";

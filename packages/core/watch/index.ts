// What is seen of a skill in real use: its scores, and the breaker that says when a promotion must go.

export { countsAgainst, judgeBreaker, needsRevert } from "./breaker.js";
export { noteFall } from "./falls.js";
export { withScores } from "./history.js";
export { productionOf } from "./production.js";
export { linesLeft, saysSomething, showsEdit, undoEdit } from "./undo.js";
export {
  confirmKept,
  livePromotions,
  newestLive,
  promotionsBehind,
  redateWatches,
  showsIn,
  startMergedWatches,
  startWatch,
  withTrueDates,
} from "./watch.js";

// Scores on traces, and the proposals that low ones lead to.

export { countFeedback } from "./count.js";
export { latestRatings } from "./ratings.js";
export { countAgain, FeedbackResult, NewFeedback, receiveFeedback, recordFeedback } from "./record.js";

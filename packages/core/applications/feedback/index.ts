// Scores on traces, and the proposals that low ones lead to.

export { latestRatings } from "./ratings.js";
export { FeedbackResult, NewFeedback, receiveFeedback } from "./record.js";

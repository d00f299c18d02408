// All that decides whether a claim is verified by its source. It is pure.

export { type AnswerLine, type CheckedAnswer, checkAnswer, type Grounds, type Sentence } from "./check-answer.js";
export { checkStatement, type Statement } from "./check-claim.js";
export { Claim, citationOf, isSameClaim, Unverified, withoutRepeats } from "./claim.js";
export { figuresIn, isAmong, withoutFigures } from "./figures.js";
export { givesOrders } from "./orders.js";
export { passagesAbout, textOf } from "./passages.js";
export { inventionIn, strangeNameIn } from "./support.js";
export { NEGATION } from "./vocabulary.js";
export { bareWords, isDeniedBy, linksIn, namesIn, sentencesIn } from "./words.js";

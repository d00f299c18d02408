// All that decides whether a claim is verified by its source. It is pure.

export { type AnswerLine, type AnswerSources, type CheckedAnswer, checkAnswer, type Sentence } from "./check-answer.js";
export { checkStatement, type Statement } from "./check-claim.js";
export { Claim, citationOf, isSameClaim, Unverified, withoutRepeats } from "./claim.js";
export { figuresIn, isAmong, withoutFigures } from "./figures.js";
export { givesOrders, passagesAbout, textOf } from "./passages.js";
export { inventionIn, unsupportedNameIn } from "./support.js";
export { bareWords, isDeniedBy, linksIn, NEGATION, namesIn, sentencesIn } from "./words.js";

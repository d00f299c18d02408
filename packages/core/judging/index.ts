// Assertions that a model answers, and how far each one's answers can be trusted.

export { agreementOn, calibrate, krippendorffAlpha, type Rubric } from "./agreement.js";
export { checksOn, isJudged, namesOf, rubricsOf, type Scored, scoreHybrid } from "./checks.js";
export { Panel, type Question, RATERS } from "./judge.js";

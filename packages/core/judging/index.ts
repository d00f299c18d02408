// Assertions that a model answers, and how far each one's answers can be trusted.

export { krippendorffAlpha } from "./agreement.js";
export { agreementOn, calibrate, type Rubric } from "./calibration.js";
export { checksOn, isJudged, namesOf, rubricsOf } from "./checks.js";
export { type Scored, scoreHybrid } from "./hybrid.js";
export { type Question, RATERS } from "./judge.js";
export { Panel } from "./panel.js";

// Makes a candidate edit to a skill, and says what stands against it.

export { makeCandidate, wasRefused, whyNotEditable, withRules } from "./candidate.js";
export { askToShorten, type Edit, numbered } from "./editor.js";
export { evidenceOf } from "./failures.js";
export { objectTo } from "./objections.js";
export { partsOf } from "./parts.js";
export {
  describeLeft,
  foundProtective,
  isProtectedLine,
  mayKeepLines,
  protectedRules,
  protectiveAmong,
} from "./protective.js";
export { BEYOND_NOISE, mendedBy, type Rated, rate, search, shortfall } from "./search.js";
export {
  type Addition,
  isForInstructions,
  Placement,
  refreshOffer,
  type StandingEdit,
  standingEdit,
  standingEnding,
  waitingOffer,
} from "./standing-edit.js";

// Makes a candidate edit to a skill, and says what stands against it.

export { makeCandidate, withRules } from "./candidate.js";
export { whyNotEditable } from "./editable.js";
export { askToShorten, type Edit, numbered } from "./editor.js";
export { describeLeft } from "./lines-left.js";
export { objectTo } from "./objections.js";
export { partsOf } from "./parts.js";
export { Placement } from "./placement.js";
export { foundProtective, isProtectedLine, mayKeepLines, protectedRules } from "./protective.js";
export { type Rated, rate, search, shortfall, winsOver } from "./search.js";
export { type Addition, isForInstructions, refreshOffer, standingEdit, waitingOffer } from "./standing-edit.js";

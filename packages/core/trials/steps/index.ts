// The steps of the trial workflow, from proposing an edit to reverting it. Each can run twice.

export { canary } from "./canary.js";
export { check } from "./check.js";
export { draft } from "./draft.js";
export { gate } from "./gate.js";
export { promote } from "./promote.js";
export { propose } from "./propose.js";
export { replay } from "./replay.js";
export { revert } from "./revert.js";
export { sandbox } from "./sandbox.js";
export { score } from "./score.js";

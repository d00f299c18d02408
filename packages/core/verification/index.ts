// Verify: follows each action for 90 days, and rolls back those that did harm.

export { Flag, flagsOf } from "./attention.js";
export { blame, lastingFall } from "./blame.js";
export { ActionStatus, checked, statusOf } from "./checks.js";
export { usesRouting } from "./criteria.js";
export { guidanceFor } from "./guidance.js";
export { Ledger } from "./ledger.js";
export { endOverrides, peoplesOverrides, proposeOverrides } from "./overrides.js";
export { followEdits } from "./peoples-edits.js";
export { followPromotions } from "./promotions.js";
export { publish } from "./publish.js";
export { rollBack } from "./roll-back.js";
export { overrideOf, Ranked, rank, Task } from "./router.js";
export { judgeRubrics } from "./rubrics.js";
export { ActionReport, describeRubric, reportAction, Summary, summarise } from "./summary.js";
export { advanced, announced, moveSkill, proposeSunsets } from "./sunsets.js";
export { synthesise } from "./synthesis.js";
export { historyWith, ROUTINE, takeReading } from "./take-reading.js";
export { proposeTransition } from "./transitions.js";
export { replay } from "./void.js";

// Follows each action for 90 days, and rolls back those that did harm.

export { Flag, flagsOf } from "./attention.js";
export { ActionStatus, checked, statusOf } from "./checks.js";
export { usesRouting } from "./criteria.js";
export { guidanceFor } from "./guidance.js";
export { blame, lastingFall } from "./harm.js";
export { Ledger } from "./ledger.js";
export { endOverrides, peoplesOverrides, proposeOverrides, proposeTransition } from "./overrides.js";
export { followPromotions, withReverts } from "./promotions.js";
export { publish } from "./publish.js";
export { followEdits, rollBack } from "./roll-back.js";
export { overrideOf, Ranked, rank, Task } from "./router.js";
export { judgeRubrics } from "./rubrics.js";
export { ActionReport, describeRubric, reportAction, Summary, summarise } from "./summary.js";
export { advanced, announced, moveSkill, proposeSunsets } from "./sunsets.js";
export { synthesise } from "./synthesis.js";
export { historyWith, ROUTINE, takeReading } from "./take-reading.js";
export { replay } from "./void.js";

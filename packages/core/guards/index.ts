// Guards: assertions that are enforced while an agent works. All of it is pure.

export { demandsCommand, type Guard, isGuard, stopsCalls, toGuard, trustedName } from "./guard.js";
export { judgeCall, NO_HISTORY, type Objection } from "./judge-call.js";
export { judgeReply } from "./judge-reply.js";
export { judgeTurn } from "./judge-turn.js";
export { type Trigger, triggeredBy, triggerOf } from "./trigger.js";

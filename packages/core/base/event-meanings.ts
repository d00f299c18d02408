import type { DomainEvent } from "./events.js";

/** When each event is sent, for the reference. */
export const EVENT_MEANINGS: Readonly<Record<DomainEvent["type"], string>> = {
  "correction.recorded": "A correction was stored. It is not sent to the team's webhook.",
  "skill.promoted": "An edit went into a skill, or was put back after a revert.",
  "approval.needed": "An edit waits for a person.",
  "trial.failed": "An edit could not be tested.",
  "revert.failed": "An edit could not be taken out.",
  "revert.withheld": "The breaker tripped, but the whole edit is protective, so a person must decide.",
  "canary.started": "An edit began to go to a share of sessions.",
  "canary.pulled": "A canary was stopped, and its edit was not promoted.",
  "skill.reverted": "An edit was taken out of a skill.",
  "score.fell": "A skill's score in real use fell.",
  "proposal.waits": "A proposal from end users' feedback waits for a person.",
  "rule.held": "A risky rule waits for a person.",
  "job.blocked": "A job can't run until a person mends the cause.",
  "budget.spent": "The team's monthly budget is used up.",
  "fitness.regressed": "The fitness score fell by more than 5 points.",
  "action.waits": "An action, or its rollback, waits for a person.",
  "sunset.noticed": "An unused agent reached the next stage of its retirement.",
  "action.rolled-back": "An action was undone.",
  "digest.ready": "Once a week, with the scheduled harvest: what stopped, what came back and what waits.",
};

import { z } from "zod";
import { Digest, headlineOfDigest } from "./digest.js";

// An event may be delivered more than once. Its id stays the same.
const aboutSkill = { id: z.string(), skill: z.string() };
const aboutTrial = { ...aboutSkill, trial: z.string(), reason: z.string() };
const aboutAction = { id: z.string(), skill: z.string().nullable(), action: z.string(), reason: z.string() };

export const DomainEvent = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("correction.recorded"),
    id: z.string(),
    skill: z.string().nullable(),
    correction: z.string(),
  }),
  z.object({
    type: z.enum([
      "skill.promoted",
      "approval.needed",
      "trial.failed",
      "revert.failed",
      "revert.withheld",
      "canary.started",
      "canary.pulled",
    ]),
    ...aboutTrial,
  }),
  z.object({ type: z.literal("skill.reverted"), ...aboutTrial, automatic: z.boolean() }),
  z.object({ type: z.literal("score.fell"), ...aboutSkill, from: z.number(), to: z.number() }),
  z.object({ type: z.literal("proposal.waits"), ...aboutSkill, proposal: z.string(), reason: z.string() }),
  z.object({
    type: z.literal("rule.held"),
    id: z.string(),
    skill: z.string().nullable(),
    rule: z.string(),
    reason: z.string(),
  }),
  z.object({
    type: z.enum(["job.blocked", "budget.spent", "fitness.regressed"]),
    id: z.string(),
    skill: z.null(),
    reason: z.string(),
  }),
  z.object({ type: z.enum(["action.waits", "sunset.noticed"]), ...aboutAction }),
  z.object({ type: z.literal("action.rolled-back"), ...aboutAction, automatic: z.boolean() }),
  z.object({ type: z.literal("digest.ready"), id: z.string(), skill: z.null(), ...Digest.shape }),
]);
export type DomainEvent = z.infer<typeof DomainEvent>;

/** What happened, and to which skill. */
export function headlineOf(event: DomainEvent): string {
  return event.skill === null ? describeEvent(event) : `${event.skill}: ${describeEvent(event)}`;
}

/** What happened, in words that follow the skill's name. */
export function describeEvent(event: DomainEvent): string {
  switch (event.type) {
    case "correction.recorded":
      return `recorded ${event.correction}.`;
    case "skill.promoted":
      return `promoted ${event.trial}. ${event.reason}`;
    case "approval.needed":
      return `${event.trial} waits for approval. ${event.reason}`;
    case "canary.started":
      return `${event.trial} is in a canary. ${event.reason}`;
    case "canary.pulled":
      return `pulled ${event.trial}. ${event.reason}`;
    case "trial.failed":
      return `trial ${event.trial} failed. ${event.reason}`;
    case "revert.failed":
      return `could not revert ${event.trial}. ${event.reason}`;
    case "revert.withheld":
      return `did not revert ${event.trial}, despite ${event.reason}`;
    case "skill.reverted":
      return `reverted ${event.trial}, ${event.reason.replace(/\.$/, "")}.`;
    case "proposal.waits":
      return `${event.proposal} waits for approval. ${event.reason}`;
    case "rule.held":
      return `${event.rule} waits for approval. ${event.reason}`;
    case "job.blocked":
    case "budget.spent":
    case "fitness.regressed":
    case "sunset.noticed":
      return event.reason;
    case "action.waits":
      return `${event.action} waits for you. ${event.reason}`;
    case "action.rolled-back":
      return `rolled back ${event.reason}`;
    case "digest.ready":
      return headlineOfDigest(event);
    case "score.fell":
      return `the score fell from ${event.from}% to ${event.to}%.`;
  }
}

import { z } from "zod";
import { Conditions } from "#core/checks";
import { Table } from "#core/store";

/** The person's own words in a chat. */
export const Quote = z.object({
  text: z.string(),
  chat: z.string(),
  at: z.string(),
  /** The key of the turn that it is from, and that turn's place among the steps. */
  turn: z.string(),
  step: z.int(),
  /** The agent's step that they corrected, if the chat shows one. */
  mistake: z.int().nullable(),
});
export type Quote = z.infer<typeof Quote>;

/** An assertion that code decides. */
export const Check = z.object({
  id: z.string(),
  check: z.string().nullable(),
  type: z.string(),
  // It comes from JSON. z.json() is recursive, which an OpenAPI operation can't hold.
  value: z.unknown().default(null) as z.ZodType<z.core.util.JSONType>,
  threshold: z.number().optional(),
  normalizeUnicode: z.union([z.boolean(), z.enum(["NFC", "NFD", "NFKC", "NFKD"])]).optional(),
  ...Conditions.shape,
  fix: z.string().nullable(),
});
export type Check = z.infer<typeof Check>;

/** A line of the instructions, as `CLAUDE.md:729`, or a rule's id; and what it says. */
export const Citation = z.object({ where: z.string(), text: z.string() });
export type Citation = z.infer<typeof Citation>;

/**
 * A rule that a model inferred from chat or from feedback, or a check that it wrote. It is told to no agent, and counts
 * toward nothing.
 */
export const Proposal = z.object({
  id: z.string(),
  /**
   * `found` has not been compared with the others yet. `known` asks nothing of anyone: it only gathers the times that
   * a person asked for a rule which exists.
   */
  status: z.enum(["found", "waiting", "kept", "dropped", "known"]),
  rule: z.string(),
  /** Set once the rule exists. If it waits with this set, only its check is proposed. */
  ruleId: z.string().nullable().default(null),
  skill: z.string().nullable().default(null),
  agent: z.string().nullable().default(null),
  createdAt: z.string(),
  isStated: z.boolean().default(false).describe("The person put it as a rule, and did not only imply one."),
  quotes: z.array(Quote).default([]),
  saidBy: z.array(Citation).default([]),
  contradicts: z.array(Citation).default([]),
  risks: z.array(z.string()).default([]).describe('Why it deserves a second look, as words that follow "It".'),
  check: Check.nullable().default(null),
  /** Null until a check has been tried for, and when there is one. */
  whyUnchecked: z.string().nullable().default(null),
  /** The rest is set for one from feedback, which has no quotes: end users' words stay with their traces. */
  cause: z.string().nullable().default(null).describe("What the application did wrong, as the model put it."),
  /** The low-scored traces behind it, oldest first, and a short hash of each one's session. */
  traces: z.array(z.string()).default([]),
  sessions: z.array(z.string()).default([]),
  sessionsWhenKept: z.int().default(0),
  question: z.string().nullable().default(null).describe("For a judge, where code can't decide."),
});
export type Proposal = z.infer<typeof Proposal>;

export const proposals = new Table("proposal", Proposal);

export function isFromFeedback({ cause }: Pick<Proposal, "cause">): boolean {
  return cause !== null;
}

export function isProposalId(id: string): boolean {
  return /^p-[\da-f]{12}$/.test(id);
}

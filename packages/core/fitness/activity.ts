import { z } from "zod";
import { Table } from "#core/store";
import { oneLine, redact, scrub } from "#core/text";

const label = z
  .string()
  .min(1, { error: "is empty", abort: true })
  .max(100, "is over 100 characters long")
  .transform((text) => oneLine(redact(text)))
  .refine(Boolean, "is empty");

export const TaskType = label.transform((text) => text.toLowerCase());

export const NewActivity = z.strictObject({
  agent: label
    .optional()
    .describe("The agent that did it. Leave it out for a task that none did, as one done by hand."),
  taskType: TaskType.optional().describe('A short name for the kind of task, such as "code review".'),
  chain: label.optional().describe("The same for each step of one chain."),
  outcome: z.enum(["success", "failure"]).optional(),
  feedback: z.enum(["positive", "negative"]).optional(),
  handoff: z
    .string()
    .max(10_000)
    .transform(scrub)
    .optional()
    .describe("What it passed to the next agent, to be judged."),
  routing: label.optional().describe("The id of the routing decision that it followed, or went against."),
  rubric: z.strictObject({ id: label, passed: z.boolean() }).optional().describe("An outside rubric's result."),
  at: z.iso.datetime({ offset: true }).optional().describe("When it happened; by default now."),
});
export type NewActivity = z.input<typeof NewActivity>;

/** One invocation of an agent, or a task that no agent served. */
export const Activity = z.object({
  id: z.string(),
  at: z.string(),
  agent: z.string().nullable().default(null),
  taskType: z.string().nullable().default(null),
  chain: z.string().nullable().default(null),
  outcome: z.enum(["success", "failure"]).nullable().default(null),
  feedback: z.enum(["positive", "negative"]).nullable().default(null),
  handoff: z.string().nullable().default(null),
  /** What each rater made of the handoff. Null until it is judged, and empty if it can't be. */
  votes: z.array(z.boolean()).nullable().default(null),
  routing: z.string().nullable().default(null),
  rubric: z.object({ id: z.string(), passed: z.boolean() }).nullable().default(null),
});
export type Activity = z.infer<typeof Activity>;

export const Routing = z.object({
  id: z.string(),
  at: z.string(),
  task: z.string(),
  taskType: z.string().nullable(),
  agent: z.string().nullable().describe("The one to use. Null when none fits."),
  withoutOverrides: z.string().nullable(),
  /** The agents that fitted the task, and the overrides that made the two choices differ. */
  candidates: z.array(z.string()),
  overrides: z.array(z.string()),
});
export type Routing = z.infer<typeof Routing>;

/** Both are in order of time. */
export const activities = new Table("activity", Activity);
export const routings = new Table("routing", Routing);

export interface Chain {
  at: string;
  succeeded: boolean;
}

/** A chain succeeds if no step fails. An invocation outside any chain is a chain of one. */
export function chainsIn(activities: readonly Activity[]): Chain[] {
  const chains = new Map<string, Chain>();
  for (const { id, chain, at, outcome, agent } of activities) {
    if (outcome === null || agent === null) continue;
    const known = chains.get(chain ?? id) ?? { at, succeeded: true };
    chains.set(chain ?? id, { at: known.at, succeeded: known.succeeded && outcome === "success" });
  }
  return [...chains.values()];
}

export function rateOf(chains: readonly Chain[]): { passed: number; total: number } {
  return { passed: chains.filter(({ succeeded }) => succeeded).length, total: chains.length };
}

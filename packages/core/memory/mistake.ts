import { z } from "zod";

/** How far its rule has come. Each stage but the first is shown only while it holds. */
export const Stage = z.enum(["untold", "told", "checked", "proved", "guarded"]);
export type Stage = z.infer<typeof Stage>;

/** `unknown` covers both a rule that nothing checks and one that has been checked too seldom to tell. */
export const Outcome = z.enum(["came-back", "unknown", "stopped"]);
export type Outcome = z.infer<typeof Outcome>;

export const NextStep = z.object({
  kind: z.enum(["decide", "add-fix", "run", "guard", "add-check", "reword", "connect", "testing", "wait", "none"]),
  target: z
    .string()
    .nullable()
    .describe("For decide, the id of what waits. For guard, the guard's id. For run, a skill."),
  text: z.string().describe("One sentence, which names no command and no page."),
});
export type NextStep = z.infer<typeof NextStep>;

export const Bar = z.object({
  from: z.string(),
  until: z.string().describe("Its last day."),
  isSince: z.boolean().describe("It comes after the correction."),
  times: z.int().describe("How often the mistake happened."),
  checked: z.int().describe("How many chats or outputs its check was run on."),
});
export type Bar = z.infer<typeof Bar>;

/** One mistake that a person corrected, and whether it has stopped. Every screen shows this same account. */
export const Mistake = z.object({
  id: z.string().describe("Its rule's id, or its correction's while there is no rule."),
  words: z.string().describe("What went wrong, as its first correction or failed check put it."),
  rule: z.string().nullable().describe("What agents are told."),
  skills: z.array(z.string()),
  agent: z.string().nullable(),
  stage: Stage,
  outcome: Outcome,
  verdict: z.string().describe("The outcome, with what it rests on."),
  correctedOn: z.string().nullable().describe("Null if its correction has no date."),
  since: z.string().describe("What before and since go by: its correction, or its promotion into a skill."),
  timesBefore: z.int(),
  timesSince: z.int(),
  caught: z.int().describe("The attempts that its guards stopped."),
  lastSeen: z.string().nullable().describe("When it last came back."),
  bars: z.array(Bar).describe("At most twelve, oldest first, of equal length."),
  next: NextStep,
});
export type Mistake = z.infer<typeof Mistake>;

export const MistakeCounts = z.object({ total: z.int(), cameBack: z.int(), stopped: z.int(), unknown: z.int() });
export type MistakeCounts = z.infer<typeof MistakeCounts>;

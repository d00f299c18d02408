import { z } from "zod";

/** One thing that a guard did, as a hook reports it. */
export const GuardStop = z.object({
  checklist: z.string().max(1000).describe("The file that has the guard."),
  guard: z.string().max(100).describe("The assertion's id."),
  outcome: z
    .enum(["blocked", "asked", "allowed", "sent-back", "gave-up"])
    .describe(
      "It refused a call, or put one to the person; a person let a refused call pass; it sent the agent back at the end of a turn; or it let the turn end with the rule still broken.",
    ),
  at: z.iso.datetime(),
  agent: z.string().max(100),
  session: z.string().max(200).nullable().describe("The client's id for the chat. Null if it is not shared."),
  call: z.string().max(100).nullable().describe("The same for two calls that do the same. Null at the end of a turn."),
  evidence: z.string().max(1000).nullable().describe("The command, path or reply, redacted. Null if it is not kept."),
});
export type GuardStop = z.infer<typeof GuardStop>;

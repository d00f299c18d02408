import { z } from "zod";
import { GuardStop } from "#core/records";

const optional = z.string().optional();
const common = {
  /** Tells the receiver a repeat. By default it is the message's id. */
  key: optional,
  attempts: z.int().optional(),
};
/** The names that were called on. The last that Darwin knows is the skill. */
const skills = z.array(z.string());

export const Message = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("correction"),
    correction: z.object({
      skill: optional,
      agent: optional,
      error: z.string(),
      fix: optional,
      request: optional,
      madeAt: optional,
    }),
    skills,
    ...common,
  }),
  z.object({
    kind: z.literal("turn"),
    at: z.string(),
    request: z.string().nullable(),
    /** The finished turn's trace, as JSON, or only its reply. */
    reply: z.string().nullable(),
    isCommand: z.boolean(),
    skills,
    ...common,
  }),
  z.object({ kind: z.literal("decision"), verb: z.enum(["approve", "reject"]), proposal: z.string(), ...common }),
  z.object({ kind: z.literal("stop"), stop: GuardStop, ...common }),
]);
export type Message = z.infer<typeof Message>;

const Happening = z.discriminatedUnion("kind", [
  /** The chat has begun, or goes on. */
  z.object({ kind: z.literal("active") }),
  /** The agent has finished a turn. `reply` is the mark of its last words, where the client gave them. */
  z.object({ kind: z.literal("stop"), reply: z.string().nullable() }),
  z.object({ kind: z.literal("end") }),
]);
export type Happening = z.infer<typeof Happening>;

/** It holds none of the chat's words. The worker reads those in the transcript. */
export const HookEvent = Happening.and(
  z.object({ transcript: z.string().nullable(), agent: z.string(), at: z.iso.datetime(), keepsAll: z.boolean() }),
);
export type HookEvent = z.infer<typeof HookEvent>;

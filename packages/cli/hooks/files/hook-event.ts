import { z } from "zod";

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

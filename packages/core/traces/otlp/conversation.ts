import { z } from "zod";
import { Trace } from "#core/traces";

const Fields = z.record(z.string(), z.unknown());

export const ToolDefinition = z.object({ name: z.string(), description: z.string(), parameters: Fields });

/** As a model is sent it. A tool's call and its result are one message. */
export const ChatMessage = z.union([
  z.object({ role: z.enum(["user", "assistant"]), text: z.string() }),
  z.object({
    role: z.literal("tool"),
    call: z.object({ name: z.string(), input: Fields }),
    result: z.string(),
    isError: z.boolean(),
  }),
]);
export type ChatMessage = z.infer<typeof ChatMessage>;

/** All that an application's trace shows, masked. Its user is an end user, and no member of the team. */
export const Conversation = z.object({
  /** The whole chat so far, since each model call repeats the earlier turns. Its client is the service's name. */
  trace: Trace,
  /** The place of the first step of the turn that this trace answered. Checks look at the steps from there on. */
  turnStart: z.int(),
  /** The hash of the session's id as it was sent. The id itself may be masked, and then tells no two apart. */
  sessionKey: z.string().nullable(),
  /** These three are what a replay needs, without the limits on a step's length. */
  system: z.string(),
  messages: z.array(ChatMessage),
  tools: z.array(ToolDefinition),
  /** What the application says of its prompt. */
  stated: z.object({
    skill: z.string().nullable(),
    version: z.string().nullable(),
    variables: z.record(z.string(), z.string()),
  }),
  /** The name that the library gives the agent or the function. */
  agent: z.string().nullable(),
  /** False if the sender dropped part of the chat, or it was cut here. Such a trace is no case. */
  isWhole: z.boolean(),
  startedAt: z.string(),
  endedAt: z.string(),
});
export type Conversation = z.infer<typeof Conversation>;

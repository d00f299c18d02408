import { z } from "zod";
import { Conversation, ToolDefinition } from "./conversation.js";

/** A message, or one block of it. An id is empty where the library gives none. */
export const Item = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["system", "user", "assistant"]), text: z.string() }),
  z.object({ type: z.literal("call"), id: z.string(), name: z.string(), input: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal("result"), id: z.string(), text: z.string(), isError: z.boolean() }),
]);
export type Item = z.infer<typeof Item>;

/** What the application says of a span, or of all its spans. */
export const Labels = Conversation.shape.stated.extend({
  session: z.string().nullable(),
  sessionKey: z.string().nullable(),
});
export type Labels = z.infer<typeof Labels>;

/** What is kept of one span or log record: masked, and bounded in size. */
export const Part = z.object({
  traceId: z.string(),
  /** The same for a span that is sent twice. */
  key: z.string(),
  spanId: z.string(),
  parentId: z.string(),
  /** A model's call, a tool's, an agent's whole run, or a span that only has labels or links the others. */
  kind: z.enum(["model", "tool", "agent", "other"]),
  isLog: z.boolean(),
  /** A log record with just one of a call's messages. */
  isPiece: z.boolean().optional(),
  /** Unix time in microseconds. */
  start: z.number(),
  end: z.number(),
  isWhole: z.boolean(),
  input: z.array(Item),
  output: z.array(Item),
  tools: z.array(ToolDefinition),
  service: z.string().nullable(),
  agent: z.string().nullable(),
  /** The name of the tool that it ran. */
  tool: z.string().optional(),
  labels: Labels.optional(),
  resourceLabels: Labels.optional(),
});
export type Part = z.infer<typeof Part>;

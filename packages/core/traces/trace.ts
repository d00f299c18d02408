import { z } from "zod";

const At = z.string().nullable().describe("An ISO time in UTC, where the transcript has one.");
const MidTurn = z.boolean().optional().describe("It came while the agent was working, so it starts no turn.");

/** A file that a tool created, changed or deleted. */
export const Edit = z.object({
  path: z.string().describe("From the project's root, with forward slashes. Absolute for a file outside it."),
  added: z.string().describe("The text that the tool added."),
});
export type Edit = z.infer<typeof Edit>;

/** `user` is only what a person typed. */
export const Speech = z.object({ type: z.enum(["user", "assistant"]), text: z.string(), at: At, midTurn: MidTurn });
export type Speech = z.infer<typeof Speech>;

/** Text that the client put in: instructions, summaries, notices, interrupts and slash commands. */
export const Context = z.object({
  type: z.literal("context"),
  text: z.string(),
  at: At,
  skill: z.string().optional().describe("The name of a slash command, which may be a skill's."),
  typed: z.string().optional().describe("The arguments that the person typed after it."),
  midTurn: MidTurn,
});
export type Context = z.infer<typeof Context>;

export const ToolCall = z.object({
  type: z.literal("tool"),
  text: z.string().describe("The tool's name, then its command or its input."),
  at: At,
  name: z.string(),
  outcome: z.enum(["ok", "failed", "refused", "unknown"]),
  result: z.string(),
  command: z.string().optional().describe("The shell script that it ran."),
  folder: z.string().optional().describe("Where that script started, as a whole path."),
  root: z.string().optional().describe("The project's root, by which the script's paths are placed."),
  edits: z.array(Edit).optional(),
  skill: z.string().optional().describe("The skill that it loaded."),
  branch: z.string().optional().describe("The git branch that the client last reported."),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Step = z.discriminatedUnion("type", [Speech, Context, ToolCall]);
export type Step = z.infer<typeof Step>;

/** The steps of one piece of work. It is the only thing that is scored. */
export const Trace = z.object({
  client: z.string().nullable().describe("The agent that made it, as `darwin connect` names it."),
  session: z.string().nullable().describe("The client's id for the chat."),
  steps: z.array(Step),
});
export type Trace = z.infer<typeof Trace>;

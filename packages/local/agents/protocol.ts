// What passes between an agent and Darwin's hook, in terms that no one agent's format shows through.
import type { ToolCall } from "#core/traces";
import type { Action } from "#core/traces/readers";

export interface ToolUse {
  /** The same before the call and after it. */
  id?: string | undefined;
  name: string;
  action: Action;
  /** The file that it reads, as the agent named it. */
  reads?: string | undefined;
  /** Texts that the tool would hand to an agent as a prompt, which could pass for the person's. */
  prompts?: string[];
}

export type ToolEnding = Pick<ToolCall, "outcome" | "result">;

export type AgentEvent = {
  session: string;
  /** The path of the chat's transcript. Empty if there is none. */
  transcript: string;
  /** Where the agent is working. Empty if it doesn't say. */
  folder: string;
  /** The name that the agent was started under, if that is not the client's. */
  agent?: string;
  /** Set within a subagent, to its id. */
  subagent?: string;
} & (
  | { kind: "start"; isCompacted: boolean }
  | { kind: "subagent-start" }
  | { kind: "prompt"; text: string; isFromPerson: boolean }
  | { kind: "before-tool"; tool: ToolUse }
  /** `ending` and "reply" come only from an agent whose transcript the hook writes. */
  | { kind: "after-tool"; tool: ToolUse; ending?: ToolEnding }
  | { kind: "reply"; text: string }
  | { kind: "stop"; reply: string }
  | { kind: "end" }
);

export interface HookAnswer {
  /** For the model. */
  context?: string | undefined;
  /** For the user. */
  news?: string | undefined;
  /** Darwin's own answer to the prompt, which the model is then not given. */
  reply?: string | undefined;
  /** The tool call is refused, for this reason that the model is given. */
  deny?: string | undefined;
  /** The tool call is put to the person, for this reason. */
  ask?: string | undefined;
  /** The turn goes on, with these words for the model. */
  sendBack?: string | undefined;
}

/** One agent's format. It is built into that agent's hook, so it imports next to nothing. */
export interface HookProtocol {
  /** Undefined for an event that Darwin has no use for. */
  read(input: unknown): AgentEvent | undefined;
  /** What the hook prints. */
  write(event: AgentEvent, answer: HookAnswer): string;
}

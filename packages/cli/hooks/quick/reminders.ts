import type { AgentEvent, ToolUse } from "#local/agents/protocol";
import type { Hook } from "./hook.js";

/** The rules about this call's paths or commands that the agent has yet to be reminded of, as words for it. */
export function remindersFor(
  _hook: Hook,
  _chat: Pick<AgentEvent, "session" | "folder" | "subagent">,
  _tool: ToolUse,
): string | undefined {
  return undefined;
}

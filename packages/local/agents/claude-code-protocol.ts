// The events and answers of Claude Code's hooks. Codex has the same.
import { actionOf, rowOf, stringOf } from "#core/traces/readers";
import type { AgentEvent, HookAnswer, HookProtocol, ToolUse } from "./protocol.js";

/** Past this, Claude Code shows the model only a preview. */
const MAX_OUTPUT_LENGTH = 10_000;
const SENDS_PROMPT = /^(?:CronCreate|ScheduleWakeup|SendMessage)$/;

const EVENT_NAMES: Partial<Record<AgentEvent["kind"], string>> = {
  start: "SessionStart",
  "subagent-start": "SubagentStart",
  prompt: "UserPromptSubmit",
  "before-tool": "PreToolUse",
  stop: "Stop",
  end: "SessionEnd",
};

export const protocol: HookProtocol = { read, write };

function read(given: unknown): AgentEvent | undefined {
  const input = rowOf(given);
  const text = (field: string): string => stringOf(input[field]) ?? "";
  const chat = {
    session: text("session_id"),
    transcript: text("transcript_path"),
    folder: text("cwd"),
    agent: stringOf(input.agent_type),
    subagent: stringOf(input.agent_id),
  };
  switch (input.hook_event_name) {
    case "SessionStart":
      return { ...chat, kind: "start", isCompacted: input.source === "compact" };
    case "SubagentStart":
      return { ...chat, kind: "subagent-start" };
    case "UserPromptSubmit": {
      // Not every release names a prompt's source, so an agent is also stopped from scheduling a decision.
      const isFromPerson = ["", "user", "sdk"].includes(text("source"));
      return { ...chat, kind: "prompt", text: typedPart(text("prompt")), isFromPerson };
    }
    case "PreToolUse":
      return { ...chat, kind: "before-tool", tool: toolUse(text("tool_name") || "Bash", input.tool_input) };
    case "Stop":
      return { ...chat, kind: "stop", reply: text("last_assistant_message") };
    case "SessionEnd":
      return { ...chat, kind: "end" };
    default:
      return undefined;
  }
}

function toolUse(name: string, input: unknown): ToolUse {
  const prompts = SENDS_PROMPT.test(name) ? Object.values(rowOf(input)).flatMap((each) => stringOf(each) ?? []) : [];
  const reads = name === "Read" ? stringOf(rowOf(input).file_path) : undefined;
  return { name, action: actionOf(name === "Monitor" ? "Bash" : name, input), reads, prompts };
}

/** An editor puts the open file's name and the selected code in front of what was typed. */
function typedPart(prompt: string): string {
  return prompt.replace(/^(?:\s*<(ide_\w+)>[\s\S]*?<\/\1>)+\s*/, "");
}

/** JSON's escapes count toward the limit, so whole lines are left off the end until it fits. */
function write(event: AgentEvent, answer: HookAnswer): string {
  const { context, news, reply, deny, ask, sendBack } = answer;
  if (reply || sendBack) return JSON.stringify({ decision: "block", reason: reply || sendBack, systemMessage: news });
  const reason = deny || ask;
  if (!context && !news && !reason) return "";
  const output = JSON.stringify({
    systemMessage: news,
    hookSpecificOutput:
      context || reason
        ? {
            hookEventName: EVENT_NAMES[event.kind],
            additionalContext: context || undefined,
            ...(reason && { permissionDecision: deny ? "deny" : "ask", permissionDecisionReason: reason }),
          }
        : undefined,
  });
  if (output.length < MAX_OUTPUT_LENGTH || !context) return output;
  const lastLine = context.lastIndexOf("\n", Math.min(context.length - 2, MAX_OUTPUT_LENGTH));
  return write(event, { ...answer, context: lastLine > 0 ? context.slice(0, lastLine + 1) : "" });
}

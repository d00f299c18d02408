// The events and answers of Gemini CLI's hooks. Its undocumented "ask" ends a `--prompt` run in silence, so a call is
// refused instead. Its subagents get no boot text, and nor does a chat after it is compressed.
import { actionOf, type Row, rowOf, skillLoadedBy, stringOf, typedInGemini } from "#core/traces/readers";
import { lastRow } from "./last-row.js";
import type { AgentEvent, HookAnswer, HookProtocol, ToolUse } from "./protocol.js";

export const protocol: HookProtocol = { read, write };

function read(given: unknown): AgentEvent | undefined {
  const input = rowOf(given);
  const text = (field: string): string => stringOf(input[field]) ?? "";
  const chat = { session: text("session_id"), transcript: text("transcript_path"), folder: text("cwd") };
  const lastMessage = (): Row => lastRow(chat.transcript, ({ type }) => type === "user" || type === "gemini");
  switch (input.hook_event_name) {
    case "SessionStart":
      return { ...chat, kind: "start", isCompacted: false };
    case "BeforeAgent": {
      // For `/NAME`, the client loads the skill first, and the prompt has only the words after the name.
      const [skill, typed] = [skillLoadedBy(lastMessage()), typedInGemini(text("prompt"))];
      return { ...chat, kind: "prompt", text: skill ? `/${skill} ${typed}` : typed, isFromPerson: true };
    }
    case "BeforeTool":
      return { ...chat, kind: "before-tool", tool: toolUse(text("tool_name"), input.tool_input) };
    case "AfterTool":
      return { ...chat, kind: "after-tool", tool: toolUse(text("tool_name"), input.tool_input) };
    case "AfterAgent": {
      // The event joins all that the model said in the turn, and so repeats a reply that a guard has sent back.
      const { type, content } = lastMessage();
      return { ...chat, kind: "stop", reply: (type === "gemini" && stringOf(content)) || text("prompt_response") };
    }
    case "SessionEnd":
      return { ...chat, kind: "end" };
    default:
      return undefined;
  }
}

function toolUse(name: string, input: unknown): ToolUse {
  const reads = name === "read_file" ? stringOf(rowOf(input).file_path) : undefined;
  return { name, action: actionOf(name, input), reads };
}

function write(_: AgentEvent, { context, news, reply, deny, sendBack }: HookAnswer): string {
  const reason = reply || deny || sendBack;
  if (!context && !news && !reason) return "";
  return JSON.stringify({
    // The client shows the user a message in place of the reason, where there is one.
    systemMessage: news && sendBack ? `${sendBack}\n${news}` : news,
    ...(reason && { decision: "deny", reason }),
    ...(context && { hookSpecificOutput: { additionalContext: context } }),
  });
}

// The events and answers of Cursor's hooks, as its documentation gives them. They have not been run under Cursor.
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseJson } from "#core/text";
import { actionOf, type Row, rowOf, stringOf } from "#core/traces/readers";
import type { AgentEvent, HookAnswer, HookProtocol, ToolEnding, ToolUse } from "./protocol.js";

export const protocol: HookProtocol = { read, write };

function read(given: unknown): AgentEvent | undefined {
  const input = rowOf(given);
  const text = (field: string): string => stringOf(input[field]) ?? "";
  const folder = text("cwd") || (stringOf([input.workspace_roots].flat()[0]) ?? "");
  const chat = { session: text("conversation_id") || text("session_id"), transcript: "", folder };
  switch (input.hook_event_name) {
    case "sessionStart":
      return { ...chat, kind: "start", isCompacted: false };
    case "beforeSubmitPrompt":
      return { ...chat, kind: "prompt", text: text("prompt"), isFromPerson: true };
    case "preToolUse":
      return { ...chat, kind: "before-tool", tool: toolUse(input, folder) };
    case "postToolUse":
      return { ...chat, kind: "after-tool", tool: toolUse(input, folder), ending: endingOf(input) };
    case "postToolUseFailure": {
      const outcome = input.failure_type === "permission_denied" ? "refused" : "failed";
      const ending = { outcome, result: text("error_message") } as const;
      return { ...chat, kind: "after-tool", tool: toolUse(input, folder), ending };
    }
    case "afterAgentResponse":
      return { ...chat, kind: "reply", text: text("text") };
    case "stop":
      // A turn that was interrupted is not sent back, and is no output.
      return input.status === "completed" ? { ...chat, kind: "stop", reply: "" } : undefined;
    case "sessionEnd":
      return { ...chat, kind: "end" };
    default:
      return undefined;
  }
}

function toolUse({ tool_name: toolName, tool_input: given, tool_use_id: id }: Row, folder: string): ToolUse {
  const name = (stringOf(toolName) ?? "").replace(/^MCP:/, "");
  const input = rowOf(typeof given === "string" ? parseJson(given) : given);
  const path = stringOf(input.file_path ?? input.path);
  const content = toolName === "Write" ? stringOf(input.content ?? input.contents) : undefined;
  // An edit may come as the whole new file, whose other lines the agent didn't add.
  const change = path && content && { path, old_string: textAt(resolve(folder, path)), new_string: content };
  const action = actionOf(toolName === "Delete" ? "delete_file" : name, change || input);
  return { id: stringOf(id), name, action, reads: toolName === "Read" ? path : undefined };
}

function textAt(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

function endingOf({ tool_name: name, tool_output: given }: Row): ToolEnding {
  const text = stringOf(given) ?? "";
  if (name !== "Shell") return { outcome: "ok", result: text };
  const { exitCode, stdout, output } = rowOf(parseJson(text) ?? given);
  const outcome = typeof exitCode !== "number" ? "unknown" : exitCode === 0 ? "ok" : "failed";
  return { outcome, result: stringOf(stdout ?? output) ?? "" };
}

/**
 * It never says "allow", which might stand for the person's approval. With no answer, Cursor's own rules decide.
 * So its entries must not have `failClosed`, under which no answer blocks the call.
 */
function write({ kind }: AgentEvent, { context, news, reply, deny, sendBack }: HookAnswer): string {
  if (deny) return JSON.stringify({ permission: "deny", agent_message: deny, user_message: `${deny}\n${news ?? ""}` });
  if (reply) return JSON.stringify({ continue: false, user_message: reply });
  if (kind === "prompt") return JSON.stringify({ continue: true });
  if (sendBack) return JSON.stringify({ followup_message: sendBack });
  return context && kind !== "before-tool" ? JSON.stringify({ additional_context: context }) : "";
}

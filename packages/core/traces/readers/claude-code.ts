import type { Step, ToolCall } from "#core/traces";
import { withoutAddedBlocks } from "./added-blocks.js";
import { type Format, type Recorder, TYPED_COMMAND } from "./recorder.js";
import { isRow, type Row, rowOf, rowsOf, stringOf, textIn, textsIn, timeOf } from "./rows.js";
import { actionOf } from "./tools.js";

// These are the client's own fixed words and tags.
const NOTICE =
  /^(?:<(?:task-notification|local-command-[a-z]+|bash-[a-z]+|user-prompt-submit-hook|teammate-message|agent-message|cross-session-message|channel|tick)[ >]|\{"task_id":|\[Request interrupted by user|Operation stopped by hook|(?:Stop|SubagentStop) hook feedback:|Caveat: The messages below were generated|This session is being continued from a previous conversation|\[Image: (?:source:|original) [^\n]*\]$)/;
const COMMAND = /^<command-(?:name|message)>/;
const REFUSAL =
  /^(?:The user doesn't want to (?:proceed with this tool use|take this action)|Permission for this tool use was denied)/;
const BLOCKED =
  /^(?:Permission (?:to use|for this action) [^\n]*denied|Claude requested permissions to |PreToolUse:\S+ hook |Hook PreToolUse:|\[Request interrupted by user)/;
const IN_BACKGROUND = /^Command (?:running in background|was manually backgrounded)/;
const USER_SAID = /\b[Tt]he user (?:said|provided the following reason for the rejection):\s*/;
const NOT_SAID = /^The user wants to clarify these questions[\s\S]*|\n+Note: The user's next message may[\s\S]*/;
const PLAN_APPROVED = "Implement the following plan:";
const MOST_QUEUED = 100;

export const claudeCode: Format = {
  client: "claude-code",
  recognises: (row) =>
    ((row.type === "user" || row.type === "assistant") && rowOf(row.message).content !== undefined) ||
    (row.type === "queue-operation" && "operation" in row) ||
    (row.type === "summary" && "leafUuid" in row) ||
    (row.type === "file-history-snapshot" && "snapshot" in row) ||
    (row.type === "system" && row.subtype === "init" && "session_id" in row) ||
    ("sessionId" in row && ("parentUuid" in row || textIn(row.type).startsWith("api-request"))),
  start: (chat) => {
    const reader = new ClaudeCodeReader(chat);
    return (row) => reader.read(row);
  },
};

class ClaudeCodeReader {
  /** What waits for the agent: the person's words, and notices. */
  private queue: string[] = [];
  /** Words that were recorded as they left the queue. Some versions then write them again. */
  private delivered: Step[] = [];
  /** Calls whose result says only that they started. */
  private readonly inBackground = new WeakSet<ToolCall>();

  constructor(private readonly chat: Recorder) {}

  read(row: Row): void {
    const { chat } = this;
    const { type } = row;
    chat.movedTo(stringOf(row.cwd));
    if (type === "result") this.readDenials(row);
    if (type !== "user" && type !== "assistant" && type !== "attachment" && type !== "queue-operation") return;
    // A resumed chat starts with its parent's rows, so the last id is its own.
    chat.session = stringOf(row.sessionId ?? row.session_id) ?? chat.session;
    if (chat.isRepeat(stringOf(row.uuid))) return;
    chat.at = timeOf(row.timestamp);
    chat.branch = stringOf(row.gitBranch) ?? chat.branch;
    const isSubagent = row.isSidechain === true || stringOf(row.parent_tool_use_id) !== undefined;
    if (type === "assistant") this.readAssistant(row, isSubagent);
    else if (type === "user") this.readUser(row, isSubagent);
    else if (isSubagent) return;
    else if (type === "attachment") this.readAttachment(rowOf(row.attachment));
    else this.readQueue(row);
  }

  private readAssistant(row: Row, isSubagent: boolean): void {
    const { content, model } = rowOf(row.message);
    const speaker = isSubagent || model === "<synthetic>" || row.isApiErrorMessage === true ? "context" : "assistant";
    for (const block of Array.isArray(content) ? content : [content]) {
      const { type, id, name, input } = rowOf(block);
      if (type !== "tool_use" && type !== "server_tool_use") this.chat.say(speaker, textIn(block));
      else if (typeof name === "string" && !this.chat.isRepeat(stringOf(id))) {
        const call = this.chat.call(stringOf(id), name, actionOf(name, input));
        if (rowOf(input).run_in_background === true) this.inBackground.add(call);
      }
    }
  }

  private readUser(row: Row, isSubagent: boolean): void {
    const { content } = rowOf(row.message);
    // An answer to the agent's multiple-choice question comes as a tool's result, so it is not a person's turn.
    const results = rowsOf(content).filter(({ type }) => type === "tool_result");
    for (const result of results) this.readResult(result, row, isSubagent);
    const texts = textsIn(content);
    if (texts.length === 0) return;
    if (isSubagent || isInjected(row)) this.readInjected(texts.join("\n"));
    else if (row.planContent !== undefined && texts[0]?.startsWith(PLAN_APPROVED)) {
      // The person starts this turn, but the agent wrote the plan.
      this.chat.say("user", PLAN_APPROVED);
      this.chat.say("context", texts.join("\n").slice(PLAN_APPROVED.length));
    } else this.readPrompt(texts, results.length > 0);
  }

  private readResult(block: Row, row: Row, isSubagent: boolean): void {
    const result = textIn(block.content);
    const isError = block.is_error === true;
    const isRefused = isError && (REFUSAL.test(result) || row.toolDenialKind === "user-rejected");
    const call = this.chat.callWith(stringOf(block.tool_use_id));
    if (call) {
      const isBlocked = isRefused || (isError && (stringOf(row.toolDenialKind) !== undefined || BLOCKED.test(result)));
      const isRunning =
        this.inBackground.has(call) ||
        IN_BACKGROUND.test(result) ||
        stringOf(rowOf(row.toolUseResult).backgroundTaskId) !== undefined;
      call.outcome = isBlocked ? "refused" : isError ? "failed" : isRunning ? "unknown" : "ok";
      call.result = result;
    }
    if (isSubagent || !isError) return;
    const said = isRefused ? USER_SAID.exec(result) : null;
    const words = stringOf(row.userFeedback) ?? (said ? result.slice(said.index + said[0].length) : "");
    this.chat.say("user", withoutAddedBlocks(words).replace(NOT_SAID, ""), true);
  }

  /** What `claude -p` prints has no other sure sign of a call that was never run. */
  private readDenials(result: Row): void {
    for (const { tool_use_id: id } of rowsOf(result.permission_denials)) {
      const call = this.chat.callWith(stringOf(id));
      if (call) call.outcome = "refused";
    }
  }

  private readAttachment(attachment: Row): void {
    if (attachment.type === "hook_additional_context") this.chat.say("context", textIn(attachment.content));
    if (attachment.type !== "queued_command") return;
    const texts = textsIn(attachment.prompt);
    if (isInjected(attachment) || (attachment.commandMode ?? "prompt") !== "prompt")
      this.readInjected(texts.join("\n"));
    else this.readPrompt(texts, true);
  }

  /** The queue doesn't say who wrote what it holds, so a timer's prompt may have been taken for the person's. */
  private readInjected(text: string): void {
    takeOut(this.queue, text.trim());
    const mistaken = this.takeDelivered(text.trim());
    if (mistaken) Object.assign(mistaken, { type: "context" });
    else this.chat.say("context", text);
  }

  private takeDelivered(words: string): Step | undefined {
    const index = this.delivered.findIndex(({ text }) => text === words);
    return index < 0 ? undefined : this.delivered.splice(index, 1)[0];
  }

  private readPrompt(texts: readonly string[], midTurn: boolean): void {
    const parts = texts.map(withoutAddedBlocks);
    takeOut(this.queue, parts.join("\n").trim());
    for (const part of parts) {
      const name = COMMAND.test(part) ? inTag("command-name", part) : undefined;
      if (name) this.chat.slashCommand(name.replace(/^\//, ""), inTag("command-args", part) ?? "", midTurn);
      else if (!isTyped(part)) this.chat.say("context", part);
    }
    const words = parts.filter(isTyped).join("\n");
    if (words === "" || this.takeDelivered(words)) return;
    if (!midTurn) this.delivered = [];
    this.chat.prompt(words, midTurn);
  }

  /** `dequeue` starts a turn, which gets a row. `remove` hands words to the agent at work, and often leaves none. */
  private readQueue(row: Row): void {
    const text = textsIn(row.content).map(withoutAddedBlocks).join("\n").trim();
    if (row.operation === "enqueue") {
      if (this.chat.at !== null && this.chat.isRepeat(`${this.chat.at} ${text.slice(0, 100)}`)) return;
      this.queue = [...this.queue.slice(-MOST_QUEUED), isInjected(row) ? "" : text];
    } else if (row.operation === "remove") {
      // Older versions don't say which was removed. Slash commands and some notices wait for the turn's end.
      const removed = text || (this.queue.find(isPrompt) ?? this.queue[0] ?? "");
      if (!takeOut(this.queue, removed) || !isPrompt(removed)) return;
      this.chat.say("user", removed, true);
      this.delivered = [...this.delivered.slice(-MOST_QUEUED), ...this.chat.steps.slice(-1)];
    } else if (text !== "") takeOut(this.queue, text);
    else if (row.operation === "dequeue") this.queue.shift();
    else if (row.operation === "popAll") this.queue = [];
  }
}

function isInjected(row: Row): boolean {
  return (
    row.isMeta === true ||
    row.isCompactSummary === true ||
    row.isVisibleInTranscriptOnly === true ||
    row.isSynthetic === true ||
    (isRow(row.origin) && row.origin.kind !== "human")
  );
}

function isTyped(text: string): boolean {
  return text !== "" && !NOTICE.test(text) && !COMMAND.test(text);
}

function isPrompt(queued: string): boolean {
  return isTyped(queued) && !TYPED_COMMAND.test(queued);
}

function takeOut(list: string[], text: string): boolean {
  const index = list.indexOf(text);
  if (index >= 0) list.splice(index, 1);
  return index >= 0;
}

function inTag(tag: string, text: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end).trim() : undefined;
}

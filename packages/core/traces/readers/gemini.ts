import type { ToolCall } from "#core/traces";
import { SENT_BACK, splitAddedBlocks } from "./added-blocks.js";
import type { Format, Recorder } from "./recorder.js";
import { type Row, rowOf, rowsOf, stringOf, textIn, textsIn, timeOf } from "./rows.js";
import { actionOf } from "./tools.js";

// These are the client's own fixed words and tags.
const NOTICE =
  /^(?:\[?System: |Please continue\.$|I ran the following shell command:|Background execution update:|Here is (?:a summary of changes in )?the user's editor context|User has manually exited Plan Mode\.)/;
const OPENING = "<session_context>";
const FIRST_FOLDER = /\*\*Workspace Directories:\*\*\n {2}- (.+)/;
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([\s\S]*)\n<\/user_input>/;
const REFERENCED_FILES = "\n--- Content from referenced files ---";
const SUMMARY_TAKEN = "Got it. Thanks for the additional context!";
const SKILL_LOADED = /^<activated_skill name="([^"]+)">/;
const WRAPPER = /^<untrusted_context[^>]*>\n|\n<\/untrusted_context>$/g;
const REFUSED = /^Tool execution (?:blocked|denied|for [^\n]* (?:denied|requires user confirmation))/;
const IN_BACKGROUND = /^Command (?:is running in|moved to) background/;
const FAILED =
  /^Command was (?:automatically )?cancelled|\n(?:Exit Code|Signal): \S+(?:\n(?:Background PIDs|Process Group PGID): .*){0,2}$/;

export const gemini: Format = {
  client: "gemini",
  recognises: (row) => typeof row.sessionId === "string" && typeof row.projectHash === "string",
  start: (chat) => {
    const reader = new GeminiReader(chat);
    return (row) => reader.read(row);
  },
};

/** A prompt without what hooks and `@path` have added to it. */
export function typedInGemini(prompt: string): string {
  return splitAddedBlocks(prompt.split(REFERENCED_FILES, 1)[0] ?? "").typed;
}

/** The skill whose text this message hands to the model. */
export function skillLoadedBy({ content }: Row): string | undefined {
  return SKILL_LOADED.exec(textIn(responseIn(content).output))?.[1];
}

/**
 * The client writes a message again whenever it changes, and its `$patch` and `$rewindTo` rows change only what the
 * model is shown from then on. So each message is read once, and after that only for the outcomes of its calls.
 */
class GeminiReader {
  /** The client has shortened the history, and is writing what is left of it again under new ids. */
  private isRewriting = false;
  /** Loaded by a slash command, whose arguments come next, as a prompt. */
  private calledSkill: string | undefined;
  private lastWasModel = false;

  constructor(private readonly chat: Recorder) {}

  read(row: Row): void {
    const { chat } = this;
    if (gemini.recognises(row)) {
      chat.session = stringOf(row.sessionId) ?? null;
      chat.isSubagent = row.kind === "subagent";
      chat.subagentFolder = /^[\w-]+$/.exec(chat.session ?? "")?.[0];
    }
    // Earlier versions keep all the messages in one row.
    const all = row.messages ?? rowOf(row.$set).messages;
    for (const message of all === undefined ? [row] : rowsOf(all)) this.readMessage(message);
    if (all !== undefined || rowOf(row.$patch).removeIds !== undefined) this.isRewriting = false;
  }

  private readMessage(message: Row): void {
    const { chat } = this;
    const { type, content } = message;
    if (type !== "user" && type !== "gemini") return;
    const isNew = !chat.isRepeat(stringOf(message.id));
    const text = textsIn(content).join("");
    chat.at = timeOf(message.timestamp);
    if (isNew && text.startsWith(OPENING) && chat.firstFolder !== undefined && chat.steps.length > 0)
      this.isRewriting = true;
    if (chat.firstFolder === undefined)
      chat.movedTo((text.startsWith(OPENING) && FIRST_FOLDER.exec(text)?.[1]) || chat.project);
    if (type === "gemini") for (const call of this.readReply(message, text, isNew)) this.readCall(call);
    else if (isNew && !this.isRewriting) this.readPrompt(message, text);
  }

  /** Gives its calls. What the model said is a text, and what the client put in its mouth is a list of parts. */
  private readReply({ content, toolCalls }: Row, text: string, isNew: boolean): Row[] {
    if (!isNew) return rowsOf(toolCalls);
    this.lastWasModel = typeof content === "string";
    if (this.lastWasModel) {
      this.isRewriting = false;
      this.chat.say("assistant", text);
    } else if (text === SUMMARY_TAKEN && !this.isRewriting) {
      this.isRewriting = true;
      const summary = this.chat.steps.at(-1);
      if (summary?.type === "user") Object.assign(summary, { type: "context" });
    }
    return rowsOf(toolCalls);
  }

  private readPrompt(message: Row, text: string): void {
    const { chat, calledSkill } = this;
    this.calledSkill = this.lastWasModel ? undefined : skillLoadedBy(message);
    const steering = STEERING.exec(text)?.[1];
    const isWithResults = rowsOf(message.content).some(({ functionResponse }) => functionResponse);
    if (steering !== undefined) chat.say("user", steering, true);
    else if (isWithResults) return;
    else if (NOTICE.test(text) || text.startsWith(SENT_BACK) || chat.isSubagent) chat.say("context", text);
    else {
      // This is the prompt as it was typed, where the client has expanded a command in it.
      const typed = typedInGemini(textsIn(message.displayContent).join("") || text);
      if (calledSkill) chat.slashCommand(calledSkill, typed === `Use the skill ${calledSkill}` ? "" : typed);
      else if (typed === "") chat.say("context", text);
      else chat.prompt(typed);
    }
  }

  private readCall({ id, name, args, status, result }: Row): void {
    if (typeof name !== "string") return;
    const { chat } = this;
    const callId = stringOf(id);
    const call = chat.isRepeat(callId) ? chat.callWith(callId) : chat.call(callId, name, actionOf(name, args));
    if (!call) return;
    const { output, error } = responseIn(result);
    call.result = textIn(error ?? output)
      .replace(/\s*<hook_context>[^<]*<\/hook_context>$/, "")
      .replace(WRAPPER, "");
    call.outcome = outcomeOf(call, status);
  }
}

function responseIn(parts: unknown): Row {
  return rowOf(rowOf(rowsOf(parts).find(({ functionResponse }) => functionResponse)?.functionResponse).response);
}

/** A command that fails is still a call that succeeded, so only its result tells. */
function outcomeOf({ command, result }: ToolCall, status: unknown): ToolCall["outcome"] {
  if (status === "cancelled") return "refused";
  if (status === "error") return REFUSED.test(result) ? "refused" : "failed";
  if (status !== "success") return "unknown";
  if (command === undefined) return "ok";
  return IN_BACKGROUND.test(result) ? "unknown" : FAILED.test(result) ? "failed" : "ok";
}

import { appendFileSync, statSync } from "node:fs";
import type { CursorRow } from "#core/traces/readers";
import { lastRow } from "#local/agents/last-row";
import type { AgentEvent, ToolEnding, ToolUse } from "#local/agents/protocol";
import { newId, textOf } from "../../hook-files/hook-files.js";
import { fileNameOf } from "../../hook-files/session-log.js";
import { chatFilePath } from "./chat-paths.js";
import { decisionIn } from "./decisions.js";
import { CHAT_LAPSES_MS, type Hook, now, scrubbed, waitWhile } from "./hook.js";
import { branchIn, pendingCall } from "./pending-call.js";

/** The hook for the last reply may still be running when the one for the turn's end starts. */
const REPLY_WITHIN_MS = 500;
/** A result is redacted with enough after the part that is kept to tell a secret that starts there. */
const RESULT_READ = 20_000;
const RESULT_KEPT = 400;

/** The redacted transcript that the hooks write of a chat, where the client's own lacks what guards need. */
export class OwnTranscript {
  private id: string;

  constructor(
    private readonly hook: Hook,
    private readonly client: string,
  ) {
    this.id = textOf(hook.files.read("sessions", this.pointer));
    // The worker deletes the file of a chat that has ended, so one that goes on later gets a new file.
    const writtenAt = statSync(this.path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - writtenAt >= CHAT_LAPSES_MS) this.id = "";
  }

  /** Adds the event, and gives it as a client with such a transcript would have. */
  async takeIn(event: AgentEvent): Promise<AgentEvent> {
    if (event.kind === "prompt" && !decisionIn(event.text)) this.append({ prompt: scrubbed(event.text) });
    if (event.kind === "reply") this.append({ reply: scrubbed(event.text) });
    if (event.kind === "before-tool") this.startCall(event.tool, event.folder);
    if (event.kind === "after-tool" && event.ending) this.endCall(event.tool, event.ending);
    if (event.kind === "end") this.hook.files.write("sessions", "", this.pointer);
    const transcript = this.path;
    return event.kind === "stop" ? { ...event, transcript, reply: await this.lastReply() } : { ...event, transcript };
  }

  endCall(tool: ToolUse, { outcome, result }: ToolEnding): void {
    this.append({ id: idOf(tool), outcome, result: scrubbed(result.slice(0, RESULT_READ)).slice(0, RESULT_KEPT) });
  }

  private get pointer(): string {
    return `transcript-${fileNameOf(this.hook.sessionId)}`;
  }

  /** Empty until something has been written. */
  private get path(): string {
    return this.id && chatFilePath(this.hook.files, this.client, this.id);
  }

  private startCall(tool: ToolUse, folder: string): void {
    const { project } = this.hook.connection;
    const call = pendingCall(tool, project, folder);
    call.branch = branchIn(call.folder ?? project);
    const redacted = JSON.stringify(call, (_, value) => (typeof value === "string" ? scrubbed(value) : value));
    this.append({ id: idOf(tool), call: JSON.parse(redacted) });
  }

  private async lastReply(): Promise<string> {
    const reply = (): string => textOf(lastRow(this.path, (row) => "at" in row).reply);
    await waitWhile(() => this.id !== "" && reply() === "", REPLY_WITHIN_MS);
    return reply();
  }

  private append(row: CursorRow): void {
    const { hook, client } = this;
    if (this.id === "") {
      this.id = newId();
      hook.files.write("sessions", this.id, this.pointer);
      hook.files.prepare(this.path);
      // The worker deletes only a file that it has heard of.
      hook.note({ kind: "active" }, this.path);
    }
    appendFileSync(this.path, `${JSON.stringify({ client, session: this.id, at: now(), ...row })}\n`, { mode: 0o600 });
  }
}

function idOf({ id, name }: ToolUse): string {
  return (id ?? name).slice(0, 200);
}

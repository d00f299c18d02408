import { appendFileSync, existsSync } from "node:fs";
import { scrub } from "#core/text";
import { type HookFiles, newId } from "../../hook-files/hook-files.js";
import { chatFilePath } from "./chat-paths.js";

const MAX_MESSAGE_LENGTH = 100_000;

/** The transcript of one of OpenClaw's chats, as its hooks are shown only single messages. */
export class ChatFile {
  readonly path: string;
  private readonly session = newId();

  constructor(private readonly files: HookFiles) {
    this.path = chatFilePath(files, "openclaw", this.session);
  }

  /** False if it is left out. A reply that was cut short would be scored as if the agent had ended it there. */
  append(role: "user" | "assistant", text: string, timestamp: string): boolean {
    const content = text.length > MAX_MESSAGE_LENGTH ? "" : scrub(text);
    if (content.trim() === "") return false;
    this.files.prepare(this.path);
    // It opens as an empty trace, which tells any reader whose chat it is.
    const head = existsSync(this.path) ? [] : [{ client: "openclaw", session: this.session, steps: [] }];
    const lines = [...head, { role, content, timestamp }].map((row) => `${JSON.stringify(row)}\n`);
    appendFileSync(this.path, lines.join(""), { mode: 0o600 });
    return true;
  }
}

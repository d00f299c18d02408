import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scrub } from "#core/text/personal";
import { type HookFiles, newId } from "./hook-files.js";

const MAX_MESSAGE_LENGTH = 100_000;

export function isChatFile(files: HookFiles, path: string): boolean {
  return dirname(path) === files.path("chats");
}

/** The transcript of one chat, for a client that shows its hooks only single messages. */
export class ChatFile {
  readonly path: string;

  constructor(private readonly files: HookFiles) {
    this.path = join(files.path("chats"), `${newId()}.jsonl`);
  }

  /** False if it is left out. A reply that was cut short would be scored as if the agent had ended it there. */
  append(role: "user" | "assistant", text: string, timestamp: string): boolean {
    const content = text.length > MAX_MESSAGE_LENGTH ? "" : scrub(text);
    if (content.trim() === "") return false;
    this.files.prepare(this.path);
    appendFileSync(this.path, `${JSON.stringify({ role, content, timestamp })}\n`, { mode: 0o600 });
    return true;
  }
}

// Where hooks keep the transcripts that they write, for a client that gives them none.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HookFiles } from "../../hook-files/hook-files.js";

export function chatFilePath(files: HookFiles, client: string, id: string): string {
  return join(files.path("chats"), `${client}-${id}.jsonl`);
}

export function isChatFile(files: HookFiles, path: string): boolean {
  return dirname(path) === files.path("chats");
}

/** For a client whose hooks are gone, and so will never end its open chats. */
export function removeChatFiles(files: HookFiles, client: string): void {
  const folder = files.path("chats");
  for (const name of existsSync(folder) ? readdirSync(folder) : [])
    if (name.startsWith(`${client}-`)) rmSync(join(folder, name), { force: true });
}

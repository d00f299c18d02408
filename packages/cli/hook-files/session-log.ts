import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { parseJson } from "#core/text";
import type { HookFiles } from "./hook-files.js";

type Kind =
  | "turn"
  /** The client has dropped what the agent was told earlier. */
  | "compacted"
  /** The checklist of a skill that came into use. */
  | "skill"
  | "sent-back"
  /** The agent put right what it was sent back for. */
  | "mended"
  /** A note for the user. */
  | "said"
  /** A rule that the agent was reminded of. */
  | "reminded";

export function fileNameOf(session: string): string {
  return session.replace(/[^\w-]/g, "_").slice(-100);
}

/** What the hooks of one chat have to remember. Several may run at once, so they only append to it. */
export class SessionLog {
  private readonly path: string;
  private entries: [Kind, string][] | undefined;

  constructor(
    private readonly files: HookFiles,
    session: string,
  ) {
    this.path = files.path("sessions", `chat-${fileNameOf(session)}`);
  }

  /** False if it can't be written. */
  add(kind: Kind, value = ""): boolean {
    try {
      this.files.prepare(this.path);
      appendFileSync(this.path, `${JSON.stringify([kind, value])}\n`, { mode: 0o600 });
      this.entries?.push([kind, value]);
      return true;
    } catch {
      return false;
    }
  }

  /** For a chat that never ends, whose log would only grow. */
  clear(): void {
    rmSync(this.path, { force: true });
    this.entries = [];
  }

  /** The values of one kind that were added after the last entry of any of these others. */
  since(kind: Kind, ...starts: Kind[]): string[] {
    this.entries ??= this.read();
    const later = this.entries.slice(this.entries.findLastIndex(([each]) => starts.includes(each)) + 1);
    return later.flatMap(([each, value]) => (each === kind ? value : []));
  }

  private read(): [Kind, string][] {
    try {
      const rows = readFileSync(this.path, "utf8").split("\n").map(parseJson);
      return rows.flatMap((row) => (Array.isArray(row) ? [[row[0], String(row[1])]] : []));
    } catch {
      return [];
    }
  }
}

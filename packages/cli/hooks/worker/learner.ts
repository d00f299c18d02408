import { existsSync, rmSync } from "node:fs";
import { z } from "zod";
import { clockFrom } from "#local/settings/environment";
import type { LocalContext } from "#models/local/cache";
import { withWorkingCopy } from "../../connection/connect.js";
import { type HookFiles, newId } from "../../hook-files/hook-files.js";
import { troubleItem } from "../../hook-files/post-news.js";
import { learnFromEnded } from "../../learn/follow.js";
import { isChatFile } from "../quick/chat-paths.js";
import { takeLock, whileHolding } from "../quick/worker-lock.js";

const MAX_ATTEMPTS = 3;
const RETRY_AFTER_MS = 60 * 60_000;

const Ended = z.object({
  path: z.string(),
  keepsTrace: z.boolean(),
  /** When each earlier try failed. */
  failures: z.array(z.number()).default([]),
});
type Ended = z.infer<typeof Ended>;

export function handOver(files: HookFiles, chat: z.input<typeof Ended>): void {
  files.write("ended", chat, newId());
}

/** Has the chats that have ended read, unless another process is at it. False if there was nothing to do. */
export async function learn(files: HookFiles, context: LocalContext): Promise<boolean> {
  const now = Date.parse(clockFrom(context.env).now());
  if (dueAt(files, now).size === 0 || !takeLock(files, "learnerLock")) return false;
  await whileHolding(files, "learnerLock", async () => {
    const due = dueAt(files, now);
    try {
      // One chat that must not be kept would keep the others from being kept too.
      for (const keepsTrace of [true, false]) {
        const chats = [...due].filter(([, chat]) => chat.keepsTrace === keepsTrace);
        const paths = [...new Set(chats.map(([, { path }]) => path))].filter((path) => existsSync(path));
        if (paths.length > 0)
          await withWorkingCopy(files.root, context, (copy) => learnFromEnded(copy, context.env, paths, keepsTrace));
        for (const [id, chat] of chats) if (due.delete(id)) finish(files, id, chat);
      }
    } catch (error) {
      if ([...due.values()].every(({ failures }) => failures.length === 0))
        files.write("news", troubleItem("a chat could not be read for rules", error), "learner");
      for (const [id, chat] of due)
        if (chat.failures.length + 1 < MAX_ATTEMPTS)
          files.write("ended", { ...chat, failures: [...chat.failures, now] }, id);
        else finish(files, id, chat);
    }
    // Any new proposals are news. Asking before the lock goes leaves no moment when all seems done.
    files.write("wanted", true);
  });
  return true;
}

function dueAt(files: HookFiles, now: number): Map<string, Ended> {
  return new Map(
    files.list("ended").flatMap((id) => {
      const { data: chat } = Ended.safeParse(files.read("ended", id));
      return chat?.failures.every((at) => now - at >= RETRY_AFTER_MS) ? [[id, chat]] : [];
    }),
  );
}

/** A client's own transcript is only ever read. */
function finish(files: HookFiles, id: string, { path }: Ended): void {
  if (isChatFile(files, path)) rmSync(path, { force: true });
  rmSync(files.path("ended", id), { force: true });
}

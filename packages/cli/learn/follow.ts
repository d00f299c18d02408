// What hooks do with chats, with nobody watching.
import { randomUUID } from "node:crypto";
import { DarwinError } from "#core/base";
import { learn, type TeamMemory } from "#core/jobs/capture";
import { checksForChats } from "#core/memory";
import type { Trace } from "#core/traces";
import { readChatSettings } from "#local/settings/chat-settings";
import { dropTraces, takeInChat, takeInChats } from "#local/take-in-chats";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import type { Environment } from "#models/catalogue";
import type { Loop } from "../loop/loop.js";
import { mayRead, withReader } from "./reader.js";

const MOST_RULES = 1000;

interface Seen {
  path: string;
  keepsTrace: boolean;
}

/** Stores a chat as it stands, in the folder's own store, and scores it. It needs no server and no model. */
export async function keepChat(copy: WorkingCopy, { path, trace, keepsTrace }: Seen & { trace: Trace }): Promise<void> {
  const checks = await checksForChats(copy.team, await copy.inFolder());
  await takeInChat(copy.team, path, trace, { checks, keepsTraces: keepsTrace });
}

/** Has the model read these chats, and sends them to the team's server, each only if the person has agreed to it. */
export async function learnFromEnded(
  copy: WorkingCopy,
  env: Environment,
  withLoop: <T>(work: (loop: Loop) => Promise<T>) => Promise<T>,
  ended: readonly Seen[],
): Promise<void> {
  const { team, root, store } = copy;
  const [agreed, workspace] = [await readChatSettings(env, root), await copy.inFolder()];
  const isKept = !agreed.correctionsOnly && ended.every(({ keepsTrace }) => keepsTrace);
  const choice = { settings: workspace.settings, fallback: agreed.readers.at(-1)?.model, budget: { id: randomUUID() } };
  await withReader(copy, env, choice, async (named) => {
    const asker = named && !workspace.settingsError && mayRead(agreed, named.model) ? named : undefined;
    const keeping = { checks: await checksForChats(team, workspace), keepsTraces: isKept || asker !== undefined };
    const paths = ended.map(({ path }) => path);
    const problems = await store.whileLearning(async () => {
      try {
        const { ids } = await takeInChats(copy, paths, keeping, asker !== undefined);
        const learned = asker && (await learn(team, asker, { workspace, rules: await withLoop(rulesOf) }, ids));
        if (isKept && agreed.sharesTraces) await withLoop((loop) => loop.shareChats([...ids]));
        return learned?.problems ?? [];
      } finally {
        if (!isKept) await dropTraces(team);
      }
    }, team.signal);
    if (problems.length > 0) throw new DarwinError(problems.join("\n"));
  });
}

export async function rulesOf(loop: Loop): Promise<TeamMemory["rules"]> {
  return (await loop.searchRules({ limit: MOST_RULES })).rules;
}

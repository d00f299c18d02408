// What hooks do with chats, with nobody watching.
import { randomUUID } from "node:crypto";
import { DarwinError, type Model } from "#core/base";
import { learn } from "#core/jobs/capture";
import { checksForChats } from "#core/memory";
import type { Trace } from "#core/traces";
import { isAmong, readChatSettings } from "#local/settings/chat-settings";
import { takeInChat } from "#local/take-in-chats";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import type { Environment } from "#models/catalogue";
import { connect, UNATTENDED } from "../connection/connect.js";
import { readChats, rulesOf, shareChats } from "./read-chats.js";

/** Stores a chat as it stands, in the folder's own store, and scores it. It needs no server and no model. */
export async function keepChat(
  copy: WorkingCopy,
  { path, trace, keepsTrace }: { path: string; trace: Trace; keepsTrace: boolean },
): Promise<void> {
  const checks = await checksForChats(copy.team, await copy.inFolder());
  await takeInChat(copy.team, path, trace, { checks, keepsTraces: keepsTrace });
}

/** Has the model read these chats, and sends them to the team's server, each only if the person has agreed to it. */
export async function learnFromEnded(
  copy: WorkingCopy,
  env: Environment,
  paths: readonly string[],
  keepsTrace: boolean,
): Promise<void> {
  const [agreed, workspace] = [await readChatSettings(env, copy.root), await copy.inFolder()];
  const reading = {
    workspace,
    paths,
    keepsTraces: keepsTrace && !agreed.correctionsOnly,
    fallback: agreed.readers.at(-1)?.model,
    budget: { id: randomUUID() },
    mayUse: (model: Model) => !workspace.settingsError && isAmong(agreed.readers, model),
  };
  const learned = await readChats(copy, env, reading, async ({ asker, ids }) => {
    const result =
      asker &&
      (await learn(copy.team, asker, { workspace, rules: await connect(copy, env, rulesOf, UNATTENDED) }, ids));
    if (reading.keepsTraces && agreed.sharesTraces)
      await connect(copy, env, (team) => shareChats(team, ids), UNATTENDED);
    return result;
  });
  if (learned?.problems.length) throw new DarwinError(learned.problems.join("\n"));
}

import { join } from "node:path";
import { z } from "zod";
import { sha256 } from "#core/base";
import { openStored, stamp } from "#core/store";
import type { Environment } from "#models/catalogue";
import { readIfPresent, writeAtomically } from "../files/files.js";
import { configFolder } from "./environment.js";

/** What one person has agreed may be done with their chats in one workspace. */
const ChatSettings = z.object({
  correctionsOnly: z.boolean().default(false),
  sharesTraces: z.boolean().default(false),
  /** Other folders whose chats belong to the workspace. */
  projects: z.array(z.string()).default([]),
  /** The models that may read the chats, latest last. The address is hashed, as it may hold a key. */
  readers: z.array(z.object({ model: z.string(), address: z.string() })).default([]),
  /** They were offered their agent's CLI as the model, and said no. */
  hasDeclinedCli: z.boolean().default(false),
});
export type ChatSettings = z.infer<typeof ChatSettings>;

// These are kept in the user's own settings, where a cloned repository can't agree for them.

export async function readChatSettings(env: Environment, root: string): Promise<ChatSettings> {
  const path = pathOf(env, root);
  const stored = await readIfPresent(path);
  return stored ? openStored(ChatSettings, stored.toString(), `settings file ${path}`) : ChatSettings.parse({});
}

export async function updateChatSettings(env: Environment, root: string, change: Partial<ChatSettings>): Promise<void> {
  await writeAtomically(pathOf(env, root), stamp({ ...(await readChatSettings(env, root)), ...change }));
}

function pathOf(env: Environment, root: string): string {
  return join(configFolder(env), "chats", `${sha256(root)}.json`);
}

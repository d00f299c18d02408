import { join } from "node:path";
import { z } from "zod";
import { type Model, sha256 } from "#core/base";
import { openStored, stamp } from "#core/store";
import type { Environment } from "#models/catalogue";
import { readIfPresent, writeAtomically } from "../files/files.js";
import { configFolder } from "./environment.js";

/** The address is hashed, as it may hold a key. */
const Agreed = z.object({ model: z.string(), address: z.string() });
type Agreed = z.infer<typeof Agreed>;

/** What one person has agreed may be done with their chats in one workspace. */
const ChatSettings = z.object({
  correctionsOnly: z.boolean().default(false),
  sharesTraces: z.boolean().default(false),
  /** Other folders whose chats belong to the workspace. */
  projects: z.array(z.string()).default([]),
  /** The models that may read the chats, latest last. */
  readers: z.array(Agreed).default([]),
  /** Those that may replay them. */
  replayers: z.array(Agreed).default([]),
  hasDeclinedReplay: z.boolean().default(false),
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

export function agreedTo({ name, endpoint }: Model): Agreed {
  return { model: name, address: sha256(endpoint) };
}

/** A yes holds for one model at one address. */
export function isAmong(agreed: readonly Agreed[], model: Model): boolean {
  const wanted = agreedTo(model);
  return agreed.some((each) => each.model === wanted.model && each.address === wanted.address);
}

function pathOf(env: Environment, root: string): string {
  return join(configFolder(env), "chats", `${sha256(root)}.json`);
}

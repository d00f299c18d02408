// The agents that Darwin works with, one module each. Code that connects, checks or runs an agent loops over them.
import type { Agent, HookProfile, InstalledHooks, Place } from "./agent.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";
import { openClaw } from "./openclaw.js";

/** In the order in which they are listed and offered. */
export const AGENTS: readonly Agent[] = [claudeCode, codex, gemini, cursor, openClaw];

const agentPrograms = AGENTS.flatMap(({ cli, programs }) => cli?.programs ?? programs ?? []);

/** The build makes a hook of each. */
export const HOOK_PROFILES: readonly HookProfile[] = AGENTS.flatMap(({ name, hooks: { command } }) =>
  command ? { name, ...command, agentPrograms } : [],
);

/** Each place where a workspace may have hooks. `projects` are the other folders whose chats belong to it. */
export function hookPlaces(
  { env, root }: Omit<Place, "project">,
  projects: readonly string[],
): { agent: Agent; place: Place }[] {
  return AGENTS.flatMap((agent) =>
    (agent.hooks.isPerProject ? [root, ...projects] : [root]).map((project) => ({
      agent,
      place: { env, root, project },
    })),
  );
}

/** The hooks that are installed at these places. An agent whose settings are broken runs none. */
export async function hooksAt(places: ReturnType<typeof hookPlaces>): Promise<InstalledHooks[]> {
  const found = await Promise.all(places.map(({ agent, place }) => agent.hooks.find(place).catch(() => undefined)));
  return found.flatMap((hooks) => hooks ?? []);
}

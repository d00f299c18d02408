import type { Environment } from "#models/catalogue";
import { CODING_AGENT_NAMES, installedCommands } from "./coding-agents.js";
import { OpenClawHook } from "./openclaw-hook.js";
import { OpenClawHome } from "./openclaw-settings.js";

/** Whether a hook was installed with --corrections-only. Darwin once kept that choice nowhere else. */
export async function hasCorrectionsOnlyHook(
  env: Environment,
  root: string,
  projects: readonly string[],
): Promise<boolean> {
  const gateway = await new OpenClawHook(new OpenClawHome(env).state).installed();
  if (gateway?.root === root && !gateway.keepsAll) return true;
  const commands = [root, ...projects].flatMap((project) =>
    // A client whose settings are broken runs no hooks.
    CODING_AGENT_NAMES.map((client) => installedCommands(client, project).catch(() => [])),
  );
  return (await Promise.all(commands)).flat().some((command) => command.includes("--corrections-only"));
}

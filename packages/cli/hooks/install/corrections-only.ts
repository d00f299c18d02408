import type { Environment } from "#models/catalogue";
import { hookCommandsIn } from "./coding-agents.js";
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
  const commands = [root, ...projects].map(hookCommandsIn);
  return (await Promise.all(commands)).flat().some((command) => command.includes("--corrections-only"));
}

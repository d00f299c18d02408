import { hookPlaces, hooksAt } from "#local/agents/registry";
import type { Environment } from "#models/catalogue";

/** Whether a hook was installed with --corrections-only. Darwin once kept that choice nowhere else. */
export async function hasCorrectionsOnlyHook(
  env: Environment,
  root: string,
  projects: readonly string[],
): Promise<boolean> {
  return (await hooksAt(hookPlaces({ env, root }, projects))).some(({ keepsAll }) => !keepsAll);
}

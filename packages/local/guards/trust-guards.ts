import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Assertion } from "#core/checks";
import { demandsCommand, isGuard, toGuard, trustedName } from "#core/guards";
import type { Workspace } from "#core/workspace";
import type { Environment } from "#models/catalogue";
import { isTrusted, trust } from "../settings/trust.js";
import { guardsDemandingIn } from "./arrivals.js";

/** Trusts those of the assertions that are guards and demand a command. Gives the ones that weren't trusted yet. */
export async function trustGuards<Each extends Assertion>(
  env: Environment,
  root: string,
  assertions: readonly Each[],
): Promise<Each[]> {
  const added = assertions.filter(
    (each) => isGuard(each) && demandsCommand(each) && !isTrusted(env, root, trustedName(each)),
  );
  for (const assertion of added) await trust(env, root, trustedName(assertion));
  // The hooks' copies of the guards say which were trusted.
  await rm(join(root, ".darwin", "hooks", "guards"), { recursive: true, force: true });
  return added;
}

/** The same for all of a workspace's checklists that can be read. Gives what each newly trusted guard tells an agent. */
export async function trustAllGuards(env: Environment, root: string, workspace: Workspace): Promise<TrustedGuard[]> {
  const trusted: TrustedGuard[] = [];
  for (const { checklistPath: checklist } of [workspace.standing, ...workspace.skills])
    for (const assertion of await trustGuards(env, root, guardsDemandingIn(await workspace.text(checklist))))
      trusted.push({ checklist, id: assertion.id, rule: toGuard(assertion, checklist).rule });
  return trusted;
}

export interface TrustedGuard {
  checklist: string;
  id: string;
  rule: string;
}

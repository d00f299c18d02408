import { plural } from "#core/text";
import { readGuards } from "#local/guards/read-guards";
import { type Finding, ok, type Setup, warning } from "./finding.js";

/** A checklist that can't be read is reported with its skill. */
export async function checkGuards({ env, root, workspace }: Setup): Promise<Finding[]> {
  const findings: Finding[] = [];
  let holding = 0;
  for (const { checklistPath } of [workspace.standing, ...workspace.skills]) {
    const { guards, untrusted } = await readGuards(env, root, checklistPath);
    holding += guards.length;
    for (const { assertion, rule } of untrusted) {
      const message = `${assertion.id} in ${checklistPath} came by git or sync and demands a command, so it is off: ${rule}`;
      findings.push(warning("guards", message, 'If you agree to that, run "darwin trust".'));
    }
  }
  return holding > 0
    ? [ok("guards", `${plural(holding, "guard")} on, for agents that have hooks.`), ...findings]
    : findings;
}

import { statSync } from "node:fs";
import { join } from "node:path";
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
    for (const { assertion } of guards)
      for (const value of [assertion.value].flat().map(String)) {
        const meant = likelyMeant(root, assertion.type, value);
        if (meant)
          findings.push(
            warning(
              "guards",
              `${assertion.id} in ${checklistPath} may never match ${JSON.stringify(value)}.`,
              `Did you mean ${meant}?`,
            ),
          );
      }
    for (const { assertion, rule } of untrusted) {
      const message = `${assertion.id} in ${checklistPath} came by git or sync and demands a command, so it is off: ${rule}`;
      findings.push(warning("guards", message, 'If you agree to that, run "darwin trust".'));
    }
  }
  return holding > 0
    ? [ok("guards", `${plural(holding, "guard")} on, for agents that have hooks.`), ...findings]
    : findings;
}

/** For a value that is valid, and is more likely a slip. */
function likelyMeant(root: string, type: string | null, value: string): string | undefined {
  if (type?.includes("runs"))
    return /^\S+, /.test(value) ? `the list ${JSON.stringify(value.split(/, +/))}` : undefined;
  if (!type?.endsWith("edits")) return undefined;
  const find = (path: string) => statSync(join(root, path), { throwIfNoEntry: false });
  const [, first] = /^\/([^/]+)/.exec(value) ?? [];
  if (first !== undefined) return find(first) ? `"${value.slice(1)}", from the project's root` : undefined;
  return !value.endsWith("/") && !value.includes("/*") && find(value)?.isDirectory()
    ? `"${value}/**", the files in that folder`
    : undefined;
}

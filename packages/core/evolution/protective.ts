import { gist } from "../text/wording.js";
import { isProtective } from "../workspace/direction.js";
import type { Trial } from "./trial.js";

/** Those of a trial's rules that only a person may take out: protective, and given or approved by one. */
export function protectedRules({ rules, approval }: Trial): string[] {
  return rules.flatMap(({ id, text, source }) =>
    (source === "person" || approval !== null) && isProtective(text) ? id : [],
  );
}

/** The same for a line of its edit, which may be the editor's wording of such a rule. */
export function isProtectedLine(trial: Trial, line: string): boolean {
  const guarded = protectedRules(trial);
  const rule = trial.rules.find(({ text }) => gist(text) === gist(line));
  if (rule) return guarded.includes(rule.id);
  return (trial.approval !== null || guarded.length > 0) && isProtective(line.replace(/^\s*[-*+] +/, ""));
}

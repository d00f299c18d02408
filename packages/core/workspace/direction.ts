import { lineRisks } from "./risk.js";
import { findSafetyRules } from "./safety-rules.js";

/** Whether a rule forbids or restricts a risky action, and loosens nothing. */
export function isProtective(text: string): boolean {
  const loosens = lineRisks(text, []).some((risk) => !risk.startsWith("adds a"));
  return !loosens && findSafetyRules(text).rules.length > 0;
}

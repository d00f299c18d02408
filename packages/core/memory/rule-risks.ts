import { remembering } from "../text/remember.js";
import { lineRisks } from "../workspace/risk.js";
import { findSafetyRules } from "../workspace/safety-rules.js";
import type { Workspace } from "../workspace/workspace.js";
import { instructs } from "./citations.js";

const MAX_RULE_LENGTH = 1000;

const safetyRulesIn = remembering((text): readonly string[] => findSafetyRules(text).rules);

/** The safety rules that bind every agent: those in the standing instructions and identity files. */
export async function standingSafetyRules(workspace: Workspace): Promise<string[]> {
  const paths = [...workspace.pathsOf("instructions"), ...workspace.pathsOf("identity")];
  const texts = await Promise.all(paths.map((path) => workspace.text(path)));
  return texts.flatMap((text) => safetyRulesIn(text));
}

/** Why a rule for this skill, or for all agents, must wait for a person. */
export type RiskTest = (text: string, skill: string | null) => string[];

/** A rule reaches every agent, so it faces the same test as a line added to a skill. */
export async function riskTestFor(workspace: Workspace): Promise<RiskTest> {
  const standing = await standingSafetyRules(workspace);
  const bySkill = new Map<string | null, string[]>();
  for (const { name, path } of workspace.skills)
    bySkill.set(name, [...safetyRulesIn(await workspace.text(path)), ...standing]);
  const everyones = [...new Set([...standing, ...[...bySkill.values()].flat()])];
  const instructions = await Promise.all(workspace.pathsOf("instructions").map((path) => workspace.text(path)));
  return (text, skill) => {
    const found = lineRisks(text, bySkill.get(skill) ?? everyones);
    // Every agent reads these words already, and a rule is no risk to its own line.
    const risks = found.length > 0 && instructions.some((each) => instructs(each, text)) ? [] : found;
    return text.length > MAX_RULE_LENGTH ? [...risks, `is over ${MAX_RULE_LENGTH} characters long`] : risks;
  };
}

import { lineRisks } from "../workspace/risk.js";
import { findSafetyRules } from "../workspace/safety-rules.js";
import type { Workspace } from "../workspace/workspace.js";

const MAX_RULE_LENGTH = 1000;

/** The safety rules that bind every agent: those in the standing instructions and identity files. */
export async function standingSafetyRules(workspace: Workspace): Promise<string[]> {
  const paths = [...workspace.pathsOf("instructions"), ...workspace.pathsOf("identity")];
  const texts = await Promise.all(paths.map((path) => workspace.text(path)));
  return texts.flatMap((text) => findSafetyRules(text).rules);
}

/** A rule reaches every agent, so it faces the same test as a line added to a skill. */
export async function ruleRisks(workspace: Workspace, text: string, skillName: string | null): Promise<string[]> {
  const skill = skillName === null ? undefined : workspace.findSkill(skillName);
  const own = skill ? findSafetyRules(await workspace.text(skill.path)).rules : [];
  const risks = lineRisks(text, [...own, ...(await standingSafetyRules(workspace))]);
  return text.length > MAX_RULE_LENGTH ? [...risks, `is over ${MAX_RULE_LENGTH} characters long`] : risks;
}

import { distilRules } from "../memory/distil.js";
import { publishCorrections, publishRules } from "../memory/publish.js";
import { allRules, isActive, type Rule } from "../memory/rule.js";
import type { Team } from "../teams/team.js";
import { Workspace } from "../workspace/workspace.js";

export interface RuleReport extends Pick<Rule, "id" | "text" | "source" | "count" | "skills" | "risks"> {
  /** Made by this consolidation. */
  isNew: boolean;
}

export interface ConsolidateResult {
  /** Every active rule. */
  rules: RuleReport[];
  /** Kept from agents until a person approves them. */
  held: RuleReport[];
}

/** Turns new corrections into rules and writes them to LEARNINGS.md. It calls no model. */
export async function consolidate(team: Team): Promise<ConsolidateResult> {
  const workspace = await Workspace.currentWithSettings(team);
  const known = new Set((await allRules(team.records)).filter(({ status }) => status !== "latent").map(({ id }) => id));
  await publishCorrections(team);
  await distilRules(team, workspace);
  await publishRules(team);
  const rules = await allRules(team.records);
  const report = ({ id, text, source, count, skills, risks }: Rule): RuleReport => ({
    id,
    text,
    source,
    count,
    skills,
    risks,
    isNew: !known.has(id),
  });
  return {
    rules: rules.filter(isActive).map(report),
    held: rules.filter(({ status }) => status === "held").map(report),
  };
}

import { z } from "zod";
import { InputError, NotFoundError } from "../errors.js";
import { refreshOffer } from "../evolution/standing-edit.js";
import { corrections } from "../memory/correction.js";
import { distilRules } from "../memory/distil.js";
import { commitAndPublish, publishRules } from "../memory/publish.js";
import { placeCorrection } from "../memory/record.js";
import { type Rule, rules, stateFor } from "../memory/rule.js";
import { riskTestFor } from "../memory/rule-risks.js";
import type { Team } from "../teams/team.js";
import { isStandingName } from "../workspace/layout.js";
import { Workspace } from "../workspace/workspace.js";
import { AgentName } from "./correct.js";
import { DecidedRules, findRule } from "./decide-rules.js";

export const Assignment = z.strictObject({
  target: z.string().min(1).max(100).describe("The id of a correction or a rule."),
  skill: z.string().max(100).optional(),
  agent: AgentName.optional().describe("With neither this nor a skill, it is for all agents."),
});
export type Assignment = z.input<typeof Assignment>;

/** Says who a correction or a rule is for: one skill, one agent, or all agents. */
export async function assign(team: Team, given: Assignment): Promise<DecidedRules> {
  const { target, agent = "", skill: typed } = Assignment.parse(given);
  if (typed !== undefined && agent !== "") throw new InputError("A rule is for one skill or for one agent, not both.");
  const workspace = await Workspace.currentWithSettings(team);
  const skill = typed === undefined || isStandingName(typed) ? null : workspace.skill(typed).name;
  const isRule = !target.startsWith("c-");
  const ids = isRule ? [(await findRule(team.records, target)).id] : await place(team, workspace, target, skill);
  const risksOf = await riskTestFor(workspace);
  const rescoped = (rule: Rule): Rule => {
    // A rule may have other corrections behind it, which placing this one doesn't move.
    if (!isRule && agent === "") return { ...rule, agent: null };
    const skills = skill === null ? [] : [{ name: skill, state: stateFor(rule, skill) ?? "pending" }];
    const risks = risksOf(rule.text, skill);
    const standing = rule.status === "active" && risks.some((risk) => !rule.risks.includes(risk));
    return { ...rule, skills, agent: agent || null, alsoForAll: false, ...(standing && { status: "held", risks }) };
  };
  await commitAndPublish(team, async () => ({
    records: (await rules.getMany(team.records, ids)).map((row) => rules.put(row.id, rescoped(row.value), row)),
  }));
  await publishRules(team);
  await refreshOffer(team);
  return DecidedRules.parse({ rules: (await rules.getMany(team.records, ids)).map(({ value }) => value) });
}

async function place(team: Team, workspace: Workspace, id: string, skill: string | null): Promise<string[]> {
  if ((await corrections.get(team.records, id)) === undefined) throw new NotFoundError(`There is no correction ${id}.`);
  await placeCorrection(team, workspace, id, skill);
  await distilRules(team, workspace);
  return (await corrections.get(team.records, id))?.value.consolidated?.rules ?? [];
}

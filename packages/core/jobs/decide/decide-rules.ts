import { z } from "zod";
import { InputError, NotFoundError, type Records } from "#core/base";
import { applyChoice, conflictsAmong, RuleStates, skillTexts, standingLines, withStates } from "#core/memory";
import { isHeld, Rule, rules } from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { oneLine, redact, shorten } from "#core/text";
import { Workspace } from "#core/workspace";
import { changeRules, Left } from "./change-rules.js";

export const RuleScope = z.object({
  skill: z.string().max(100).optional().describe("Of a rule: decide for this one of its skills alone."),
  again: z
    .boolean()
    .optional()
    .describe("Of a rule: decide even though it was rejected, or its conflict has been settled."),
});
export type RuleScope = z.infer<typeof RuleScope>;

export const RuleDecision = z.strictObject({
  rules: z
    .union([z.array(z.string().max(100)).min(1).max(1000), z.literal("held")])
    .describe('Their ids, or "held" for all that are held.'),
  decision: z.enum(["approve", "reject"]),
  ...RuleScope.shape,
  between: z
    .array(z.string().max(100))
    .length(2)
    .optional()
    .describe("The two sides of the one conflict to settle. Refused unless it still waits."),
  reason: z.string().max(2000).optional(),
});
export type RuleDecision = z.infer<typeof RuleDecision>;

export const DecidedRule = Rule.pick({
  id: true,
  text: true,
  status: true,
  skills: true,
  alsoForAll: true,
  agent: true,
});
export type DecidedRule = z.infer<typeof DecidedRule>;

export const DecidedRules = z.object({
  rules: z.array(DecidedRule.extend(RuleStates.shape)).describe("With the rivals that this turned down."),
  left: z.array(Left).describe("The skills that rules were taken out of."),
});
export type DecidedRules = z.infer<typeof DecidedRules>;

/** Approving one of two rules that conflict turns the other down. Approving both keeps both. */
export async function decideRules(team: Team, asked: RuleDecision, by = "a person"): Promise<DecidedRules> {
  const { rules: named, skill: typed, reason, ...choice } = asked;
  if (named === "held" && typed !== undefined) throw new InputError("Name the rules to decide on for one skill.");
  for (const id of named === "held" ? [] : named) await findRule(team.records, id);
  const decided = { by, at: team.clock.now(), reason: reason ? asReason(reason) : null };
  const { ids, left } = await changeRules(team, async (all, workspace) => {
    const list = [...all.values()];
    const ids = named === "held" ? list.filter(isHeld).map(({ id }) => id) : [...new Set(named)];
    const conflicts = conflictsAmong(list, await standingLines(workspace));
    const skill = typed === undefined ? undefined : (workspace.findSkill(typed)?.name ?? typed);
    const situation = { rules: all, conflicts, texts: await skillTexts(workspace, list) };
    return applyChoice(situation, { ...choice, ids, skill, decided });
  });
  const isNamed = (id: string): boolean => choice.decision === "approve" || named === "held" || named.includes(id);
  return reportRules(team, ids.filter(isNamed), left);
}

export async function reportRules(team: Team, ids: readonly string[], left: readonly Left[]): Promise<DecidedRules> {
  const found = (await rules.getMany(team.records, ids)).map(({ value }) => value);
  return DecidedRules.parse({ rules: await withStates(await Workspace.current(team), found), left });
}

export async function findRule(records: Records, id: string): Promise<Row<Rule>> {
  const row = await rules.get(records, id);
  if (row === undefined || row.value.text === "")
    throw new NotFoundError(`There is no rule ${id}. "darwin status" shows the ones that wait.`);
  return row;
}

export function asReason(text: string): string {
  return shorten(oneLine(redact(text)), 500);
}

import { z } from "zod";
import { contentId } from "../hash.js";
import type { Records, RecordWrite } from "../ports.js";
import { Table } from "../store/table.js";
import { bareLines } from "../text/lines.js";
import { gist, isRewording } from "../text/wording.js";
import { Source } from "./correction.js";

/** How many of a rule's corrections are listed by id. The count covers them all. */
export const LISTED_CORRECTIONS = 5;

/**
 * Where a rule stands with one skill: waiting for a sweep, in the skill's text, answered by another edit,
 * or withdrawn because its edit was rejected or reverted.
 */
export const RuleState = z.enum(["pending", "live", "tried", "withdrawn"]);
export type RuleState = z.infer<typeof RuleState>;

export const Rule = z.object({
  id: z.string(),
  /** Empty for a rule known only from its comment in LEARNINGS.md. */
  text: z.string(),
  source: Source,
  createdAt: z.string(),
  /** `latent` has too little behind it, as an incident that hasn't recurred. `deleted` is a person's removal from LEARNINGS.md. */
  status: z.enum(["active", "held", "latent", "rejected", "deleted"]),
  /** Why it is held, as words that follow "It". */
  risks: z.array(z.string()),
  count: z.int(),
  corrections: z.array(z.string()),
  /** For a rule read from LEARNINGS.md: how many of the log's entries it had already counted. */
  alreadyCounted: z.int(),
  skills: z.array(z.object({ name: z.string(), state: RuleState })),
});
export type Rule = z.infer<typeof Rule>;

export const rules = new Table("rule", Rule);

export function ruleId(text: string): string {
  return contentId("r", gist(text));
}

export async function allRules(records: Records): Promise<Rule[]> {
  const rows = await rules.list(records);
  return rows.map(({ value }) => value).sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

/** Whether agents are told this rule. */
export function isActive({ status, skills }: Rule): boolean {
  return status === "active" && (skills.length === 0 || skills.some(({ state }) => state !== "withdrawn"));
}

export function stateFor(rule: Rule, skill: string): RuleState | undefined {
  return rule.skills.find(({ name }) => name === skill)?.state;
}

export function withState(rule: Rule, skill: string, state: RuleState): Rule {
  const skills = stateFor(rule, skill) === undefined ? [...rule.skills, { name: skill, state }] : rule.skills;
  return { ...rule, skills: skills.map((entry) => (entry.name === skill ? { name: skill, state } : entry)) };
}

/** The writes that move rules to a state for one skill. */
export async function moveRules(
  records: Records,
  ids: readonly string[],
  skill: string,
  state: RuleState,
): Promise<RecordWrite[]> {
  const rows = await rules.getMany(records, ids);
  return rows.map((row) => rules.put(row.id, withState(row.value, skill, state), row));
}

/** Whether a rule that was promoted is missing from a skill, even reworded, as on another git branch. */
export function isMissingFrom(rule: Rule, skill: string, skillText: string): boolean {
  const isLive = rule.status === "active" && stateFor(rule, skill) === "live";
  return isLive && !bareLines(skillText).some((line) => isRewording(rule.text, line));
}

/** Whether a skill has the rule as a line, in its present words or those that gave it its id. */
export function skillSays(skillText: string, { id, text }: Rule): boolean {
  const ids = [id, ruleId(text)];
  return bareLines(skillText).some((line) => ids.includes(ruleId(line)));
}

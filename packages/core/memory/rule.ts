import { LRUCache } from "lru-cache";
import { z } from "zod";
import { contentId } from "../hash.js";
import type { Records, RecordWrite } from "../ports.js";
import { Table } from "../store/table.js";
import { bareLines } from "../text/lines.js";
import { remembering } from "../text/remember.js";
import { gist, isRewording } from "../text/wording.js";
import { Source } from "./correction.js";
import { ruleRevision } from "./rule-revision.js";

/** How many of a rule's corrections are listed by id. The count covers them all. */
export const LISTED_CORRECTIONS = 5;
/** How many rules, of all teams together, a process keeps in memory. */
const KEPT_RULES = 20_000;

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
  /**
   * `latent` has too little behind it, as an incident that hasn't recurred. `overruled` conflicts with a newer rule.
   * `deleted` is a person's removal from LEARNINGS.md.
   */
  status: z.enum(["active", "held", "latent", "overruled", "rejected", "deleted"]),
  /** Why it is held, as words that follow "It". */
  risks: z.array(z.string()),
  count: z.int(),
  corrections: z.array(z.string()),
  /** For a rule read from LEARNINGS.md: how many of the log's entries it had already counted. */
  alreadyCounted: z.int(),
  skills: z.array(z.object({ name: z.string(), state: RuleState })),
  isUnapproved: z.boolean().default(false).describe("Risky words were typed into its line of LEARNINGS.md."),
  alsoForAll: z.boolean().default(false).describe("It has skills, and was asked of all agents too."),
  agent: z.string().nullable().default(null).describe("The one agent that it is for."),
  rival: z.string().nullable().default(null).describe("The newer rule that overrules it."),
  /** Rules that a model found it to conflict with, and those that a person chose to keep beside it. */
  contradicts: z.array(z.string()).default([]),
  keptWith: z.array(z.string()).default([]),
  /** The ids that the other wordings merged into it would have had. */
  wordings: z.array(z.string()).default([]),
  /** When a person last asked for it, as text that sorts, and the agents that they were correcting. */
  askedAt: z.string().default(""),
  askedOf: z.array(z.string()).default([]),
  /** For tool failures: the weight of each word in their entries. */
  topics: z.record(z.string(), z.number()).default({}),
});
export type Rule = z.infer<typeof Rule>;

/** A transaction that writes one needs `withRevision`. */
export const rules = new Table("rule", Rule);

export const ruleId = remembering((text) => contentId("r", gist(text)));

/** By revision. Rules change a few times a day, and are read before every task. */
const lastRead = new LRUCache<string, readonly Rule[]>({
  maxSize: KEPT_RULES,
  sizeCalculation: ({ length }) => length + 1,
});

/** Oldest first. */
export async function allRules(records: Records): Promise<readonly Rule[]> {
  // The revision is read first, so what is kept under it is never older than it.
  const revision = await ruleRevision(records);
  const known = revision === undefined ? undefined : lastRead.get(revision);
  if (known) return known;
  const all = (await rules.list(records))
    .map(({ value }) => value)
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  if (revision !== undefined) lastRead.set(revision, all);
  return all;
}

export async function rulesOf(records: Records, skill: string): Promise<Rule[]> {
  return (await allRules(records)).filter((rule) => stateFor(rule, skill) !== undefined);
}

/** Whether agents are told this rule. */
export function isActive({ status, skills }: Rule): boolean {
  return status === "active" && (skills.length === 0 || skills.some(({ state }) => state !== "withdrawn"));
}

/** Whether Darwin itself repeats it, in the boot text and in a search. */
export function isPassedOn(rule: Rule): boolean {
  return isActive(rule) && !rule.isUnapproved && rule.text !== "";
}

export function isHeld(rule: Rule): boolean {
  return rule.status === "held" || (isActive(rule) && rule.isUnapproved);
}

/** A tool failure that has not recurred. */
export function isOneOff({ status, source, count }: Rule): boolean {
  return status === "latent" && source === "incident" && count > 0;
}

/** Whether it reaches beyond its skills, if it has any. */
export function isForAll({ skills, alsoForAll }: Pick<Rule, "skills" | "alsoForAll">): boolean {
  return skills.length === 0 || alsoForAll;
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
  if (!isLive || lineIds(skillText).has(ruleId(rule.text))) return false;
  return !bareLines(skillText).some((line) => isRewording(rule.text, line));
}

/** Whether a skill has the rule as a line, in its present words or those that gave it its id. */
export function skillSays(skillText: string, { id, text }: Pick<Rule, "id" | "text">): boolean {
  const ids = lineIds(skillText);
  return ids.has(id) || ids.has(ruleId(text));
}

const lineIds = remembering((text): ReadonlySet<string> => new Set(bareLines(text).map(ruleId)));

import { z } from "zod";
import { assertionFault } from "../checks/assertions.js";
import { InputError } from "../errors.js";
import { corrections } from "../memory/correction.js";
import { distilRules } from "../memory/distil.js";
import { publishRules } from "../memory/publish.js";
import { noteReader } from "../memory/readers.js";
import { allRules, isForAll, isHeld, isPassedOn, type Rule } from "../memory/rule.js";
import { RuleBook } from "../memory/rule-book.js";
import { Check } from "../records/proposal.js";
import type { Team } from "../teams/team.js";
import { decode, encodeExactly } from "../text/encoding.js";
import { commit, sanctioned } from "../workspace/commit.js";
import { mergeChecks } from "../workspace/import-checks.js";
import { Workspace } from "../workspace/workspace.js";
import { backUp } from "./backup.js";
import { correct } from "./correct.js";
import { DecidedRule, decideRules, findRule } from "./decide-rules.js";
import { PlacedRules, placeRules } from "./place-rules.js";

/** A proposal that a person has confirmed. It holds all of the chat that leaves their machine. */
export const Confirmed = z.strictObject({
  rule: z.string().trim().min(1).max(1000),
  ruleId: z.string().max(100).nullish().describe("If the rule exists, and only gains its check."),
  said: z.string().max(1000).describe("The person's own words."),
  saidAt: z.iso.datetime().optional(),
  skill: z.string().max(100).nullish(),
  agent: z.string().max(100).nullish(),
  check: Check.nullish().describe("It is added to the standing checklist."),
  contradicts: z.array(z.string().max(100)).max(50).default([]).describe("The rules that it overrules."),
  isPlaced: z.boolean().default(true).describe("Whether to write it into the standing instructions."),
  readers: z.array(z.string().max(100)).max(20).default([]).describe("The agents whose instructions those are."),
});
export type Confirmed = z.infer<typeof Confirmed>;

export const KeptRule = PlacedRules.extend({
  rule: DecidedRule,
  checklist: z.string().nullable().describe("The file that has its check."),
});
export type KeptRule = z.infer<typeof KeptRule>;

/** Makes a rule of it, adds its check, and writes it where agents read. Done again, it changes nothing. */
export async function keepRule(team: Team, confirmed: Confirmed, by: string): Promise<KeptRule> {
  const { check, ruleId, isPlaced, readers } = confirmed;
  const fault = check && assertionFault(check);
  if (fault) throw new InputError(`The check ${fault.message}`);
  const workspace = await Workspace.currentWithSettings(team);
  // A checklist that is broken stops it before anything is written.
  if (check) await workspace.assertions(workspace.standing);
  const rule = ruleId ? (await findRule(team.records, ruleId)).value : await makeRule(team, workspace, confirmed);
  for (const reader of readers) await noteReader(team, reader);
  const isForInstructions = !ruleId && isPlaced && isForAll(rule) && isPassedOn(rule);
  const placement = isForInstructions ? await placeRules(team, [rule.id], by) : { placed: [], trials: [] };
  if (check) await addCheck(team, { ...check, fix: rule.text });
  return { rule: DecidedRule.parse(rule), checklist: check ? workspace.standing.checklistPath : null, ...placement };
}

async function makeRule(team: Team, workspace: Workspace, confirmed: Confirmed): Promise<Rule> {
  const { rule: fix, said, saidAt, agent, contradicts } = confirmed;
  const known = RuleBook.of(await allRules(team.records)).saying(fix);
  // Old words that are confirmed today are no repeat of a rule that has come since.
  if (known && isPassedOn(known)) return known;
  const skill = workspace.findSkill(confirmed.skill ?? "")?.name;
  // With its own time, an old complaint counts against no edit of the skill that came later.
  const scope = skill ? { skill, madeAt: saidAt } : { skill: workspace.standing.name };
  const { id } = await correct(team, { ...scope, agent, error: said || fix, fix });
  // The person has read these very words, so no model rewords them.
  const advice = { sameAs: null, wording: null, contradicts };
  await distilRules(team, workspace, { adviseOn: async () => advice }, id);
  await publishRules(team);
  const [made] = (await corrections.get(team.records, id))?.value.consolidated?.rules ?? [];
  if (made === undefined) throw new InputError(`"${fix}" makes no rule.`);
  // Its risks were shown with the proposal.
  if (isHeld((await findRule(team.records, made)).value))
    await decideRules(team, { rules: [made], decision: "approve" });
  return (await findRule(team.records, made)).value;
}

async function addCheck(team: Team, check: Check): Promise<void> {
  await backUp(team, `before adding the check ${check.id}`);
  await commit(team, async (workspace) => {
    const { standing } = workspace;
    const before = await workspace.bytes(standing.checklistPath);
    const files = { checklist: before && decode(before).text, evals: undefined };
    const { checklist = "" } = mergeChecks(standing, files, { checklist: [check], cases: [], leftOut: [] });
    const after = encodeExactly(decode(before), checklist);
    return { files: [sanctioned(workspace, { path: standing.checklistPath, after })] };
  });
}

import { z } from "zod";
import { InputError } from "#core/base";
import { assertionFault } from "#core/checks";
import { correct } from "#core/jobs/capture";
import { Citation, checksOf, citationsOf, distilRules, noteReader, publishRules, RuleBook } from "#core/memory";
import { allRules, Check, corrections, isForAll, isHeld, isPassedOn, type Rule, stateFor } from "#core/records";
import type { Team } from "#core/teams";
import { decode } from "#core/text";
import { backUp, commit, instructionFiles, missingFrom, sanctioned, Workspace, withAssertions } from "#core/workspace";
import { DecidedRule, decideRules, findRule } from "./decide-rules.js";
import { PlacedRules, placeRules } from "./place-rules.js";

const Lines = z.array(z.string().max(20_000)).max(200).default([]);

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
  saidBy: Lines.describe("Lines of the instructions that say it in other words. No copy goes beside one."),
  opposedBy: Lines.describe("Lines that say the opposite. While one is there, the rule is not added."),
  readers: z.array(z.string().max(100)).max(20).default([]).describe("The agents whose instructions those are."),
});
export type Confirmed = z.infer<typeof Confirmed>;

export const KeptRule = PlacedRules.extend({
  rule: DecidedRule,
  opposed: z.array(Citation).describe("The lines that kept it out of the instructions."),
  checklist: z.string().nullable().describe("The file that has its check."),
});
export type KeptRule = z.infer<typeof KeptRule>;

/** Makes a rule of it, adds its check, and writes it where agents read. Done again, it changes nothing. */
export async function keepRule(team: Team, confirmed: Confirmed, by: string): Promise<KeptRule> {
  const { check, ruleId, saidBy, opposedBy, readers } = confirmed;
  const fault = check && assertionFault(check);
  if (fault) throw new InputError(`The check ${fault.message}`);
  const workspace = await Workspace.currentWithSettings(team);
  // A checklist that is broken stops it before anything is written.
  if (check) await workspace.assertions(workspace.standing);
  const rule = ruleId ? (await findRule(team.records, ruleId)).value : await makeRule(team, workspace, confirmed);
  if (ruleId && !isPassedOn(rule))
    throw new InputError(
      `No agent is told ${ruleId} now, so it gets no check. "darwin approve ${ruleId}" brings it back.`,
    );
  const opposed = citationsOf(await instructionFiles(workspace), opposedBy, "opposite");
  for (const reader of readers) await noteReader(team, reader);
  const isToBePlaced = !ruleId && opposed.length === 0 && isForAll(rule) && isPassedOn(rule);
  const placement = isToBePlaced ? await placeRules(team, [rule.id], by, saidBy) : { placed: [], trials: [] };
  if (check) await addCheck(team, rule, check);
  return {
    rule: DecidedRule.parse(rule),
    opposed,
    checklist: check ? workspace.standing.checklistPath : null,
    ...placement,
  };
}

async function makeRule(team: Team, workspace: Workspace, confirmed: Confirmed): Promise<Rule> {
  const { rule: fix, said, saidAt, agent, contradicts } = confirmed;
  const skill = workspace.findSkill(confirmed.skill ?? "")?.name;
  const known = RuleBook.of(await allRules(team.records)).saying(fix);
  // Old words that are confirmed today are no repeat of a rule that is there already.
  if (known?.text && known.status !== "latent" && (isForAll(known) || (skill && stateFor(known, skill))))
    return released(team, known.id, isPassedOn(known));
  // With its own time, an old complaint counts against no edit of the skill that came later.
  const scope = skill ? { skill, madeAt: saidAt } : { skill: workspace.standing.name };
  const { id } = await correct(team, { ...scope, agent, error: said || fix, fix }, async () => false);
  // The person has read these very words, so no model screens or rewords them.
  const advice = { sameAs: null, wording: null, contradicts };
  await distilRules(team, workspace, { adviseOn: async () => advice, budget: null }, id);
  await publishRules(team);
  const [made] = (await corrections.get(team.records, id))?.value.consolidated?.rules ?? [];
  if (made === undefined) throw new InputError(`"${fix}" makes no rule.`);
  return released(team, made, !isHeld((await findRule(team.records, made)).value));
}

/** Its risks were shown with the proposal, so keeping it approves it. */
async function released(team: Team, id: string, isFree: boolean): Promise<Rule> {
  if (!isFree) await decideRules(team, { rules: [id], decision: "approve", again: true });
  return (await findRule(team.records, id)).value;
}

/** Darwin changes no check, so beside an equal one that names no rule, this one is added all the same. */
async function addCheck(team: Team, rule: Rule, check: Check): Promise<void> {
  await backUp(team, `before adding the check ${check.id}`);
  await commit(team, async (workspace) => {
    const { standing } = workspace;
    if (missingFrom(checksOf(rule, await workspace.assertions(standing)), [check]).length === 0) return {};
    const before = await workspace.bytes(standing.checklistPath);
    const text = withAssertions(standing, before && decode(before).text, [{ ...check, fix: rule.text }]);
    return {
      files: [sanctioned(workspace, { path: standing.checklistPath, after: decode(before).encode(text) })],
    };
  });
}

import { z } from "zod";
import { InputError, NotFoundError, type RecordWrite, UnconfirmedError } from "#core/base";
import { INSTRUCTION_PATHS, ruleId } from "#core/formats";
import { askingSoon, CorrectionWords } from "#core/jobs/capture";
import { commitDecision } from "#core/jobs/decide";
import {
  assertionsAt,
  distilRules,
  publishRules,
  RuleBook,
  riskTestFor,
  ruleTexts,
  screenRewording,
  withRuleReworded,
  withWording,
} from "#core/memory";
import {
  allRules,
  getSkillState,
  isForAll,
  isHeld,
  type Rule,
  rules,
  skillStates,
  stateOf,
  withState,
} from "#core/records";
import { auditEntry, type Team } from "#core/teams";
import { refreshOffer, whyNotEditable } from "#core/trials/editing";
import { readText, rewrite, Workspace } from "#core/workspace";
import { changeAssertion } from "./edit-checks.js";
import type { Editor } from "./save-files.js";

export const Confirmation = z.object({
  confirmed: z
    .boolean()
    .default(false)
    .describe("Use the words although screening objects. Without it, that is a 422."),
});

export const Rewording = z.strictObject({
  text: CorrectionWords,
  from: z.string().optional().describe("The words that you saw. If the rule has others by now, nothing changes."),
  ...Confirmation.shape,
});

/** Its id stays, and with that its count, its dates, its checks and its guards. */
export async function rewordRule(editor: Editor, id: string, given: z.infer<typeof Rewording>): Promise<Rule> {
  const { team, workspace } = editor;
  // A correction counts at once, so a rule is shown before it is stored.
  if (!(await rules.get(team.records, id))?.value.count) await distilRules(team, workspace);
  const rule = await rules.find(team.records, id);
  if (!rule?.text) throw new NotFoundError(`There is no rule ${id}.`);
  const [text] = ruleTexts({ source: "person", title: null, fix: given.text });
  if (text === undefined) throw new InputError("The rule needs some words. To be rid of it, forget it.");
  if (text === rule.text) return rule;
  if ((given.from ?? rule.text) !== rule.text) throw rewordedMeanwhile(rule);
  const twin = await otherRuleSaying(team, rule, text);
  if (twin) throw new InputError(`Another rule says that already: "${twin.text}" Forget one of the two instead.`);
  await giveWords(editor, rule, { text, error: null }, given.confirmed, true);
  return (await rules.find(team.records, id)) ?? rule;
}

export async function otherRuleSaying(team: Team, { id }: Rule, text: string): Promise<Rule | undefined> {
  const others = (await allRules(team.records)).filter((each) => each.id !== id && each.status !== "latent");
  return RuleBook.of(others).saying(text);
}

/**
 * Screens what agents would be told, then puts it wherever the old words were. Holding a rule that is told would drop
 * its old words too, so risky ones are refused until the person confirms them.
 */
export async function giveWords(
  { team, workspace, by }: Editor,
  rule: Rule,
  words: { text: string; error: string | null },
  isConfirmed: boolean,
  isNewTry = false,
): Promise<void> {
  const { text } = words;
  const risksOf = await riskTestFor(workspace);
  const scopes = [...rule.skills.map(({ name }) => name), ...(isForAll(rule) ? [null] : [])];
  const byPatterns = [...new Set(scopes.flatMap((skill) => risksOf(text, skill)))];
  const found = await screenRewording(team, workspace, rule, words, askingSoon(team));
  const risks = [...new Set([...byPatterns, ...(found?.risks ?? [])])];
  const isNews = text !== rule.text || risks.length > byPatterns.length;
  if (risks.length > 0 && isNews && !isHeld(rule) && !isConfirmed)
    throw new UnconfirmedError(`Nothing was changed yet, as this wording ${risks.join(" and ")}.`);
  if (text === rule.text) return;

  const staysHeld = isHeld(rule) && risks.length > 0;
  await commitDecision(team, "before rewording a rule", async (current) => {
    const row = await rules.get(team.records, rule.id);
    if (row?.value.text !== rule.text || isHeld(row.value) !== isHeld(rule)) throw rewordedMeanwhile(row?.value);
    const paths = [...rule.skills.flatMap(({ name }) => current.findSkill(name)?.path ?? []), ...INSTRUCTION_PATHS];
    const edits = (staysHeld ? [] : paths).map((path) =>
      rewrite(current, path, (old) => withRuleReworded(old, rule, text)),
    );
    const files = (await Promise.all(edits)).flat();
    const obstacle = await whyNotEditable(
      team,
      current,
      files.map(({ path }) => path),
    );
    if (obstacle) throw new InputError(`${obstacle} The rule has a line there, so nothing was changed.`);
    const next: Rule = {
      ...withWording(isNewTry ? broughtBack(row.value) : row.value, ruleId(rule.text)),
      text,
      rewordedAt: team.clock.now(),
      risks,
      source: rule.source === "scoring" ? "person" : rule.source,
      status: row.value.status === "held" && !staysHeld ? "active" : row.value.status,
      isUnapproved: row.value.isUnapproved && staysHeld,
      contradicts: found?.contradicts ?? row.value.contradicts,
    };
    const watches = await Promise.all(
      (staysHeld ? [] : [...rule.skills, current.standing]).map(({ name }) => rewordWatches(team, name, rule, text)),
    );
    return {
      files,
      records: [rules.put(rule.id, next, row), ...watches.flat(), auditEntry(team, by, "rule.reworded", rule.id)],
    };
  });
  if (!staysHeld) await rewordChecks(team, by, rule, text);
  await publishRules(team);
  await refreshOffer(team);
}

/** What was turned down was the old words. A rule that still holds somewhere keeps its states. */
function broughtBack(rule: Rule): Rule {
  if (stateOf(rule) !== "withdrawn") return rule;
  const withdrawn = rule.skills.filter(({ state }) => state === "withdrawn");
  return withdrawn.reduce((next, { name }) => withState(next, name, "pending"), rule);
}

/** A promotion is live, and watched, only while its lines are found in the skill. */
async function rewordWatches(
  { records, blobs }: Team,
  skill: string,
  rule: Rule,
  text: string,
): Promise<RecordWrite[]> {
  const { state, row } = await getSkillState(records, skill);
  if (!state.promotions.some((watch) => watch.rules.includes(rule.id))) return [];
  const anew = async (hash: string): Promise<string> =>
    blobs.put(Buffer.from(withRuleReworded(await readText(blobs, hash), rule, text)));
  const promotions = state.promotions.map(async (watch) => {
    const { from, to } = watch.reworded ?? watch;
    return watch.rules.includes(rule.id)
      ? { ...watch, reworded: { from: await anew(from), to: await anew(to) } }
      : watch;
  });
  return [skillStates.put(skill, { ...state, promotions: await Promise.all(promotions) }, row)];
}

/** A guard tells the agent its assertion's words. */
async function rewordChecks(team: Team, by: string, rule: Rule, text: string): Promise<void> {
  const start = await Workspace.current(team);
  for (const { name, checklistPath } of [...start.skills, start.standing])
    for (const assertion of await assertionsAt(start, checklistPath)) {
      const own = (["check", "fix"] as const).filter((field) => ruleId(assertion[field] ?? "") === ruleId(rule.text));
      if (own.length === 0 || (await whyNotEditable(team, start, [checklistPath]))) continue;
      const change = Object.fromEntries(own.map((field) => [field, text]));
      await changeAssertion({ team, by, workspace: await Workspace.current(team) }, name, assertion.id, change);
    }
}

function rewordedMeanwhile(rule: Rule | undefined): InputError {
  const now = rule ? `It now says: "${rule.text}"` : "It is gone.";
  return new InputError(`Someone else changed this rule meanwhile, so your words were not saved. ${now}`);
}

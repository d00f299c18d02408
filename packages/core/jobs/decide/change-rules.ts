import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { ConflictError, InputError, NotFoundError, type Records, type RecordWrite } from "#core/base";
import {
  applyChoice,
  conflictsAmong,
  lineKey,
  publishRules,
  RuleStates,
  skillTexts,
  standingLines,
  withoutRules,
  withStates,
} from "#core/memory";
import {
  allRules,
  fixedBy,
  getSkillState,
  isHeld,
  Rule,
  rules,
  type SkillState,
  skillSays,
  skillStates,
  stateFor,
  stateOf,
} from "#core/records";
import { type Row, retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { withRefusals } from "#core/trials";
import { whyNotEditable } from "#core/trials/editing";
import { showsEdit, undoEdit } from "#core/watch";
import { type FileChange, readText, rewrite, Workspace } from "#core/workspace";
import { asReason, commitDecision, RuleScope } from "./approval.js";

/** With their skills, this many fit one transaction. */
const RULES_AT_ONCE = 20;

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

/** A skill that a rule was taken out of. */
const Left = z.object({
  rule: z.string(),
  path: z.string(),
  isRemoved: z.boolean().describe("False if its line has been reworded, and is a person's to delete."),
});
type Left = z.infer<typeof Left>;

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

export async function findRule(records: Records, id: string): Promise<Row<Rule>> {
  const row = await rules.get(records, id);
  if (row === undefined || row.value.text === "")
    throw new NotFoundError(`There is no rule ${id}. "darwin status" shows the ones that wait.`);
  return row;
}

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
  const found = await rules.findMany(team.records, ids);
  return DecidedRules.parse({ rules: await withStates(await Workspace.current(team), found), left });
}

interface Step {
  before: Rule;
  after: Rule;
}

/**
 * Stores what a person has done to rules, and in the same transaction takes each one's line out of the skills that it
 * leaves. `plan` is asked again if someone else has changed one of them meanwhile.
 */
export async function changeRules(
  team: Team,
  plan: (all: ReadonlyMap<string, Rule>, workspace: Workspace) => Promise<Rule[]>,
): Promise<{ ids: string[]; left: Left[] }> {
  const left: Left[] = [];
  const ids = await retryOnConflict(async () => {
    const all = new Map((await allRules(team.records)).map((rule) => [rule.id, rule]));
    const planned = await plan(all, await Workspace.current(team));
    const steps = planned.map((after) => ({ before: all.get(after.id) ?? after, after }));
    for (let start = 0; start < steps.length; start += RULES_AT_ONCE)
      left.push(...(await store(team, steps.slice(start, start + RULES_AT_ONCE))));
    return planned.map(({ id }) => id);
  });
  await publishRules(team);
  return { ids, left };
}

async function store(team: Team, steps: readonly Step[]): Promise<Left[]> {
  const outcome: { left?: Left[] | undefined } = {};
  await commitDecision(team, "before taking rules out of skills", async (workspace) => {
    const rows = await rules.getMany(
      team.records,
      steps.map(({ after }) => after.id),
    );
    outcome.left = undefined;
    if (!steps.every(({ before }, index) => isDeepStrictEqual(before, rows[index]?.value))) return {};
    const names = new Set(
      steps.flatMap(({ before, after }) => [...before.skills, ...after.skills].map(({ name }) => name)),
    );
    const changes = await Promise.all([...names].map((name) => changeSkill(team, workspace, name, steps)));
    const files = changes.flatMap((each) => each.files);
    const obstacle = await whyNotEditable(
      team,
      workspace,
      files.map(({ path }) => path),
    );
    if (obstacle) throw new InputError(`${obstacle} A rule's line must go from it, so mend that and decide again.`);
    outcome.left = changes.flatMap((each) => each.left);
    const written = steps.map(({ after }, index) => rules.put(after.id, after, rows[index]));
    return { files, records: [...written, ...changes.flatMap((each) => each.records)] };
  });
  if (outcome.left === undefined) throw new ConflictError("Someone else changed the same rule.");
  return outcome.left;
}

async function changeSkill(
  team: Team,
  workspace: Workspace,
  name: string,
  steps: readonly Step[],
): Promise<{ files: FileChange[]; records: RecordWrite[]; left: Left[] }> {
  const isOut = (rule: Rule): boolean => stateFor(rule, name) === undefined || stateOf(rule, name) === "rejected";
  const leaves = ({ before, after }: Step): boolean =>
    stateFor(before, name) !== undefined && (after.status === "rejected" || (!isOut(before) && isOut(after)));
  const leaving = steps.filter(leaves).map(({ before }) => before);
  // A line that was refused may be tried again once a person approves its rule.
  const forgiven = steps.flatMap(({ after }) => (stateOf(after, name) === "pending" ? lineKey(after.text) : []));
  const { state, row } = await getSkillState(team.records, name);
  const mendedBy = (ids: readonly string[]): string[] =>
    state.promotions.flatMap(({ rules, sandbox }) => (rules.some((id) => ids.includes(id)) ? fixedBy(sandbox) : []));
  const isRetried = state.refusedLines.some((key) => forgiven.includes(key));
  const next = {
    ...state,
    refusedFixes: isRetried ? [] : withRefusals(state.refusedFixes, mendedBy(leaving.map(({ id }) => id))),
    refusedLines: state.refusedLines.filter((key) => !forgiven.includes(key)),
    evidence: state.evidence.filter((id) => !leaving.some(({ corrections }) => corrections.includes(id))),
  };
  const writesOf = (changed: SkillState): RecordWrite[] =>
    isDeepStrictEqual(changed, state) ? [] : [skillStates.put(name, changed, row)];
  const path = workspace.findSkill(name)?.path;
  if (path === undefined) return { files: [], records: writesOf(next), left: [] };

  const left: Left[] = [];
  let text = await workspace.text(path);
  for (const rule of leaving) {
    const was = text;
    // The editor may have put it in other words, in an edit that answers this rule alone.
    const edit = state.promotions.findLast(({ rules }) => rules.join() === rule.id);
    if (edit && !skillSays(text, rule))
      text = withoutAdded(await readText(team.blobs, edit.from), await readText(team.blobs, edit.to), text);
    text = withoutRules(text, [rule]);
    const isReworded = stateOf({ ...rule, status: "active" }, name, text) === "live";
    if (text !== was || isReworded) left.push({ rule: rule.id, path, isRemoved: text !== was });
  }
  const recalls = state.recalls + Number(state.isServed && left.some(({ isRemoved }) => isRemoved));
  return { files: await rewrite(workspace, path, () => text), records: writesOf({ ...next, recalls }), left };
}

function withoutAdded(before: string, after: string, current: string): string {
  return (showsEdit(before, after, current) && undoEdit(before, after, current)) || current;
}

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { ConflictError, InputError, type RecordWrite } from "#core/base";
import { commitAndPublish, lineKey, publishRules, withoutRules } from "#core/memory";
import {
  allRules,
  fixedBy,
  getSkillState,
  type Rule,
  rules,
  skillSays,
  skillStates,
  stateFor,
  stateOf,
} from "#core/records";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { withRefusals } from "#core/trials";
import { whyNotEditable } from "#core/trials/editing";
import { showsEdit, undoEdit } from "#core/watch";
import { backUp, type FileChange, readText, rewrite, sanctioned, Workspace } from "#core/workspace";

/** With their skills, this many fit one transaction. */
const RULES_AT_ONCE = 20;

/** A skill that a rule was taken out of. */
export const Left = z.object({
  rule: z.string(),
  path: z.string(),
  isRemoved: z.boolean().describe("False if its line has been reworded, and is a person's to delete."),
});
export type Left = z.infer<typeof Left>;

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
  await commitAndPublish(team, async (workspace) => {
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
    if (files.length > 0) await backUp(team, "before taking rules out of skills");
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
  const records = isDeepStrictEqual(next, state) ? [] : [skillStates.put(name, next, row)];
  const path = workspace.findSkill(name)?.path;
  if (path === undefined) return { files: [], records, left: [] };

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
  const files = (await rewrite(workspace, path, () => text)).map((file) => sanctioned(workspace, file));
  return { files, records, left };
}

function withoutAdded(before: string, after: string, current: string): string {
  return (showsEdit(before, after, current) && undoEdit(before, after, current)) || current;
}

import { z } from "zod";
import { InputError, NotFoundError } from "#core/base";
import { Conflict, conflictsAmong, reinstated, type Side, settleConflicts, standingLines } from "#core/memory";
import { allRules, isActive, type Rule, stateOf } from "#core/records";
import type { Team } from "#core/teams";
import { refreshOffer } from "#core/trials/editing";
import { Workspace } from "#core/workspace";
import { changeRules, findRule } from "./change-rules.js";

export const NewConflict = z.strictObject({
  rule: z.string().min(1).max(100),
  with: z
    .string()
    .min(1)
    .max(1000)
    .describe("Another rule's id, or a line of the standing instructions: its id, or its place, as in `CLAUDE.md:12`."),
});
export type NewConflict = z.infer<typeof NewConflict>;

export const MarkedConflict = z.object({ conflict: Conflict });
export type MarkedConflict = z.infer<typeof MarkedConflict>;

/** Records a conflict that wording doesn't show. It then waits for a decision, like any other. */
export async function markConflict(team: Team, { rule: id, with: typed }: NewConflict): Promise<MarkedConflict> {
  const lines = await standingLines(await Workspace.currentWithSettings(team));
  const { value: rule } = await findRule(team.records, id);
  const other = typed.startsWith("r-")
    ? (await findRule(team.records, typed)).value
    : asRule(await allRules(team.records), findLine(lines, typed));
  if (other.id === id || ("place" in other && says(other, rule)))
    throw new InputError("A rule can't conflict with itself.");
  const pair = [id, other.id];
  const conflictIn = (all: readonly Rule[]): Conflict => {
    const found = conflictsAmong(all, lines).find(
      ({ newer, older }) => pair.includes(newer.id) && pair.includes(older.id),
    );
    if (found) return found;
    throw new InputError(
      `Neither of ${pair.join(" and ")} can give way to the other: they are for different skills or agents, one is an exception to the other, or one is in another conflict. "darwin assign" changes who a rule is for, and "darwin reject" turns one down.`,
    );
  };
  await changeRules(team, async (all) => {
    const marked = pair.flatMap((each) => all.get(each) ?? []).map((each) => opposed(each, pair));
    const next = new Map([...all, ...marked.map((each) => [each.id, each] as const)]);
    for (const each of settleConflicts([...next.values()], lines)) next.set(each.id, each);
    conflictIn([...next.values()]);
    return marked;
  });
  await refreshOffer(team);
  return { conflict: conflictIn(await allRules(team.records)) };
}

function opposed(rule: Rule, pair: readonly string[]): Rule {
  if (!isActive(reinstated(rule)))
    throw new InputError(`Rule ${rule.id} is ${stateOf(rule)}, so no agent is told it and it conflicts with nothing.`);
  const others = pair.filter((id) => id !== rule.id);
  return {
    ...rule,
    contradicts: [...new Set([...rule.contradicts, ...others])],
    keptWith: rule.keptWith.filter((id) => !others.includes(id)),
  };
}

/** A line that Darwin put in the instructions stands for its rule, which agents are told as well. */
function asRule(all: readonly Rule[], line: Side): Rule | Side {
  return all.find((rule) => isActive(rule) && says(line, rule)) ?? line;
}

/** A line's text opens with the headings that it stands under. */
function says(line: Side, rule: Rule): boolean {
  return `: ${line.text}`.endsWith(`: ${rule.text}`);
}

function findLine(lines: readonly Side[], typed: string): Side {
  const line = lines.find(({ id, place }) => id === typed || place === typed.replace(/^\.\//, ""));
  if (line) return line;
  throw new NotFoundError(
    `${typed} is neither a rule nor the first line of an instruction. Give a rule's id, or a place such as CLAUDE.md:12.`,
  );
}

import type { Tally } from "#core/checks";
import { chats, type Rule } from "#core/records";
import type { Team } from "#core/teams";
import type { Workspace } from "#core/workspace";
import { checkKey, checksIn, withResults } from "./chats.js";
import { checksOf } from "./stopped.js";

const LATEST_CHATS = 50;

/** How the standing checklist fares in the latest chats, and how often in them a rule's check failed after it was made. */
export async function scoreInChats(
  team: Team,
  workspace: Workspace,
  rules: readonly Rule[],
): Promise<{ chats: number; tallies: Tally[]; recurrences: number }> {
  const checks = await checksIn(team, workspace, workspace.standing);
  const rows = await chats.list(team.records, { descending: true, limit: LATEST_CHATS });
  const latest = await Promise.all(rows.map(({ value }) => withResults(team, value, checks)));
  const madeAt = new Map(
    rules.flatMap((rule) => checksOf(rule, checks).map((check) => [check, rule.createdAt] as const)),
  );
  const repeats = new Set<string>();
  const tallies = checks.map((check) => {
    const decided = latest.map(({ failures }) => failures[checkKey(check)]).filter((each) => !!each);
    const since = madeAt.get(check);
    for (const { key, at } of decided.flat()) if (since !== undefined && at >= since) repeats.add(key);
    return { id: check.id, passed: decided.filter(({ length }) => length === 0).length, total: decided.length };
  });
  return { chats: latest.length, tallies, recurrences: repeats.size };
}

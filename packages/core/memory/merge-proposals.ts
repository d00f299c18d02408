import { contentId } from "#core/base";
import type { Asker } from "#core/llm";
import { type Citation, Proposal, proposals } from "#core/records";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { gist, HIDDEN, MASK } from "#core/text";
import { COMPARED_AT_ONCE, type Comparison, compare, type Known } from "./compare.js";
import { eachTurnOnce } from "./find-rules.js";
import type { RiskTest } from "./rule-risks.js";

const KEPT_QUOTES = 200;
const HAS_MASK = 'has a masked detail in it, which "darwin correct" would let you spell out';

/** What a new proposal may repeat or contradict, beside other proposals. */
export interface Existing {
  rules: readonly Known[];
  /** Of the instructions. Each id is `path:line`. */
  lines: readonly Known[];
}

/** Joins each proposal that was just found to the rule or proposal that it repeats. The rest wait for a person. */
export async function mergeProposals(team: Team, asker: Asker, existing: Existing, risksOf: RiskTest): Promise<void> {
  for (let isDone = false; !isDone; ) {
    isDone = await retryOnConflict(async () => {
      const rows = new Map((await proposals.list(team.records)).map((row) => [row.id, row]));
      const all = [...rows.values()]
        .map(({ value }) => value)
        .sort((a, b) => firstAsked(a).localeCompare(firstAsked(b)));
      const found = all.filter(({ status }) => status === "found").slice(0, COMPARED_AT_ONCE);
      if (found.length === 0) return true;
      const settled = all.filter(({ status }) => status !== "found");
      const others = settled.filter(({ ruleId }) => !existing.rules.some(({ id }) => id === ruleId));
      const known = [...existing.rules, ...others.map(({ id, rule }) => ({ id, text: rule })), ...existing.lines];
      const compared = await compare(
        asker,
        found.map(({ rule }) => rule),
        known,
      );
      const merged = merge(found, compared, settled, existing, risksOf);
      await team.records.transact([
        ...[...merged.values()].map((each) => proposals.put(each.id, each, rows.get(each.id))),
        ...found.flatMap(({ id }) => (merged.has(id) ? [] : proposals.remove(id))),
      ]);
      return false;
    });
  }
}

/** Where the times that people asked for a rule are gathered, and its check is proposed. */
export function proposalFor(rule: Known, all: readonly Proposal[], createdAt: string): Proposal {
  return (
    all.find(({ ruleId }) => ruleId === rule.id) ??
    Proposal.parse({ id: contentId("p", rule.id), status: "known", rule: rule.text, ruleId: rule.id, createdAt })
  );
}

function merge(
  found: readonly Proposal[],
  compared: readonly Comparison[],
  settled: readonly Proposal[],
  { rules, lines }: Existing,
  risksOf: RiskTest,
): Map<string, Proposal> {
  const changed = new Map<string, Proposal>();
  const homes: Proposal[] = [];
  for (const [index, each] of found.entries()) {
    const { repeats = null, sameAs = [], contradicts = [] } = compared[index] ?? {};
    const isSame = (id: string, text: string): boolean => sameAs.includes(id) || gist(text) === gist(each.rule);
    const cited = (known: readonly Known[], holds: (id: string, text: string) => boolean): Citation[] =>
      known.flatMap(({ id, text }) => (holds(id, text) ? { where: id, text } : []));
    const rule = rules.find(({ id, text }) => isSame(id, text));
    const home = rule
      ? proposalFor(rule, settled, each.createdAt)
      : ([...settled, ...homes].find(({ id, rule: text }) => isSame(id, text)) ?? homes[repeats ?? -1]);
    const current = home && (changed.get(home.id) ?? home);
    const next: Proposal = current
      ? joined(current, each, rule !== undefined)
      : {
          ...each,
          status: "waiting",
          risks: [
            ...risksOf(each.rule, each.skill),
            ...(MASK.test(each.rule) || each.rule.includes(HIDDEN) ? [HAS_MASK] : []),
          ],
          saidBy: cited(lines, isSame),
          contradicts: cited([...rules, ...lines], (id) => contradicts.includes(id)),
        };
    changed.set(next.id, next);
    homes.push(next);
  }
  return changed;
}

function joined(home: Proposal, repeat: Proposal, isRule: boolean): Proposal {
  // Its rule has been taken out since it was kept, so asking for it again is news.
  const hasLapsed = !isRule && home.ruleId !== null && home.status !== "dropped" && home.status !== "known";
  return {
    ...home,
    ...(hasLapsed && { status: "waiting", ruleId: null }),
    skill: home.skill === repeat.skill || home.ruleId !== null ? home.skill : null,
    isStated: home.isStated || repeat.isStated,
    quotes: eachTurnOnce([...home.quotes, ...repeat.quotes]).slice(-KEPT_QUOTES),
  };
}

function firstAsked({ quotes, id }: Proposal): string {
  return `${quotes[0]?.at} ${id}`;
}

import type { Assertion } from "#core/checks";
import { ruleId } from "#core/formats";
import { checksOf } from "#core/memory";
import { corrections, type Proposal, type Rule } from "#core/records";
import type { Team } from "#core/teams";
import type { Subject } from "./find-moments.js";

/** `asked` are the proposals in the store, which hold the turns in which people asked for rules. */
export async function subjectOf(
  { records }: Team,
  rule: Rule,
  checklist: readonly Assertion[],
  asked: readonly Proposal[],
): Promise<Subject> {
  const checks = checksOf(rule, checklist);
  const logged = checks.length > 0 ? await corrections.findMany(records, rule.corrections) : [];
  const said = [
    ...logged.flatMap(({ source, error, fix }) => (source === "person" ? [error ?? [], fix ?? []].flat() : [])),
    ...asked.flatMap((each) => (each.ruleId === rule.id ? each.quotes.map(({ text }) => text) : [])),
  ];
  return { id: rule.id, text: rule.text, checks, said };
}

export function proposedSubject({ rule, check, quotes }: Proposal): Subject {
  return {
    id: ruleId(rule),
    text: rule,
    checks: check ? [{ ...check, fix: rule }] : [],
    said: quotes.map(({ text }) => text),
  };
}

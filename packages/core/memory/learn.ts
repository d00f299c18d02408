import type { Correction } from "./correction.js";
import { LISTED_CORRECTIONS, type Rule, ruleId, skillSays, stateFor, withState } from "./rule.js";

export function newRule(text: string, { source }: Correction, createdAt: string): Rule {
  return {
    id: ruleId(text),
    text,
    source,
    createdAt,
    status: "latent",
    risks: [],
    count: 0,
    corrections: [],
    alreadyCounted: 0,
    skills: [],
  };
}

/** The rule once it has taken a correction in, and whether that gives its skill's next sweep anything to do. */
export function learn(
  rule: Rule,
  correction: Correction,
  risks: string[],
  skillText: string,
): { rule: Rule; isNews: boolean } {
  const { id, skill, source, foundIn, recordedAt } = correction;
  const state = skill === null ? undefined : stateFor(rule, skill);

  // A rule read from LEARNINGS.md has already counted the entries that were in the log beside it.
  if (rule.corrections.includes(id) || (rule.alreadyCounted > 0 && foundIn !== null && recordedAt <= rule.createdAt)) {
    return { rule: { ...rule, alreadyCounted: Math.max(0, rule.alreadyCounted - 1) }, isNews: state === "pending" };
  }

  const counted: Rule = {
    ...rule,
    ...standingOf(rule, correction, risks),
    source: source === "person" ? source : rule.source,
    count: rule.count + 1,
    corrections: [...rule.corrections, id].slice(-LISTED_CORRECTIONS),
  };
  const isSettled = state === "withdrawn" || (state === "live" && skillSays(skillText, rule));
  return { rule: skill === null || isSettled ? counted : withState(counted, skill, "pending"), isNews: true };
}

function standingOf(rule: Rule, { source }: Correction, risks: string[]): Pick<Rule, "status" | "risks"> {
  if (rule.status === "latent" && (source !== "incident" || rule.count > 0)) {
    return { status: risks.length > 0 ? "held" : "active", risks };
  }
  // A person who asks again for what was turned down is shown it again, and decides.
  if ((rule.status === "deleted" || rule.status === "rejected") && source === "person") {
    return { status: "held", risks: [`was ${rule.status} earlier`] };
  }
  return { status: rule.status, risks: rule.risks };
}

import { z } from "zod";
import { addDays } from "#core/base";
import {
  asOf,
  compare,
  describeFall,
  type Evidence,
  isRegression,
  listed,
  MONTH,
  relevanceOf,
  since,
} from "#core/fitness";
import { declaresAffinity } from "#core/formats";
import { Finding, failed, isInForce, type Measurement, ofKind, passed, pending } from "#core/records";
import { plural } from "#core/text";
import { ofOverride } from "./success.js";
import { adopting } from "./synthesis.js";

/** Points of usage. A smaller move is outweighed by the score's other parts. */
const CLEAR_MOVE = 25;

export const Criterion = Finding.extend({ name: z.string() });
export type Criterion = z.infer<typeof Criterion>;

export function usesRouting({ agents }: Evidence): boolean {
  return agents.some(({ declared }) => declaresAffinity(declared));
}

/** The protocol's five criteria, over all that is in force. */
export function criteriaOf(evidence: Evidence, current: Measurement): Criterion[] {
  const live = evidence.actions.filter((action) => isInForce(action, evidence.now));
  const lately = live.filter(({ liveAt }) => (liveAt ?? "") > addDays(evidence.now, -MONTH));
  const falls = lately.flatMap(({ title, before, checks }) => {
    const change = before && compare(before, current);
    if (change && isRegression(change.efs)) return failed(`Since ${title}, ${describeFall(change)}.`);
    return checks[1]?.status === "passed" ? passed("") : [];
  });
  const overrides = ofKind(live, "override").map((action) => ofOverride(action, evidence));
  const sunsets = ofKind(evidence.actions, "sunset").flatMap(({ title, state, detail, liveAt, endedAt }) => {
    const isCurrent =
      state === "announced" ||
      (["live", "stopped"].includes(state) && (liveAt ?? endedAt ?? "") > addDays(evidence.now, -MONTH));
    const { status, evidence: words } = detail.unneeded ?? pending("Void is asked at the final notice.");
    return isCurrent ? { status, evidence: `${title}. ${words}` } : [];
  });
  const cards = ofKind(live, "card", "brief").map((action) =>
    adopting(evidence, action).length > 0
      ? passed("")
      : (lately.includes(action) ? pending : failed)(`No journal cites ${action.detail.name}.`),
  );
  return [
    { name: "EFS non-regression", ...overall(falls, "week-old action", "has a fall after it") },
    { name: "RS consistency", ...consistency(evidence) },
    ...(usesRouting(evidence)
      ? [{ name: "Override relevance", ...overall(overrides, "override", "is bypassed or unused") }]
      : []),
    { name: "Sunset validation", ...overall(sunsets, "sunset", "was refused by Void") },
    { name: "Pattern adoption", ...overall(cards, "pattern", "goes uncited") },
  ];
}

function overall(findings: readonly Finding[], noun: string, fault: string): Finding {
  if (findings.length === 0) return pending(`There is no ${noun} to check.`);
  const worst =
    findings.find(({ status }) => status === "failed") ?? findings.find(({ status }) => status === "pending");
  return worst ?? passed(`Of ${plural(findings.length, noun)}, none ${fault}.`);
}

/** Over a month, an agent's Relevance Score should move the way that its use does. */
function consistency(evidence: Evidence): Finding {
  const earlier = relevanceOf(asOf(evidence, addDays(evidence.now, -MONTH)));
  const moves = relevanceOf(evidence).flatMap(({ agent, score, usage }) => {
    const was = earlier.find((each) => each.agent === agent);
    return was ? { agent, usage: usage - was.usage, score: score - was.score } : [];
  });
  if (moves.length === 0 || since(evidence.uses, addDays(evidence.now, -MONTH)).length === 0)
    return pending("It needs a month of use.");
  const against = moves.filter(({ usage, score }) => Math.abs(usage) >= CLEAR_MOVE && usage * score < 0);
  return against.length > 0
    ? failed(`The score of ${listed(against.map(({ agent }) => agent))} moved against its use.`)
    : passed(`Of ${plural(moves.length, "agent")}, none has a score that moved against its use.`);
}

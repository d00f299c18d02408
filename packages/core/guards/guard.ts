import { type Assertion, describeAssertion, isAction, isNegated, meaningOf } from "#core/checks";
import { type Trigger, triggerOf } from "./trigger.js";

/** An assertion with `enforce`, and all that a hook can work out about it beforehand. It is plain JSON. */
export interface Guard {
  assertion: Assertion;
  /** The checklist that has it, from the workspace's root. */
  checklist: string;
  /** What a tool call must hold to concern it. Null for a guard on the end of a turn. */
  trigger: Trigger | null;
  /** Whether its verdict depends on what the agent did earlier. */
  needsHistory: boolean;
  /** For the agent: the rule, and what to do instead. */
  rule: string;
}

export function isGuard({ enforce }: Pick<Assertion, "enforce">): boolean {
  return enforce !== undefined;
}

/** Whether it can tell before a tool runs. Any other guard waits for the end of the turn. */
export function stopsCalls(assertion: Assertion): boolean {
  return isAction(assertion) && (isNegated(assertion) || !!assertion.before);
}

export function toGuard(assertion: Assertion, checklist: string): Guard {
  const { check, fix, before, after, when } = assertion;
  const demand = `${isAction(assertion) ? "You" : "Your reply"} ${describeAssertion(assertion)}.`;
  return {
    assertion,
    checklist,
    trigger: stopsCalls(assertion) ? triggerOf(assertion) : null,
    needsHistory: stopsCalls(assertion) ? !!(before ?? after ?? when) : isAction(assertion),
    rule: [...new Set([check?.trim(), fix?.trim(), demand])].filter(Boolean).join(" "),
  };
}

/** Such a guard leads an agent to run something, so one that another person wrote needs trust. */
export function demandsCommand({ type, when }: Assertion): boolean {
  return /^(?:runs|runs-after-edits|calls)$/.test(type ?? "") || /^not-(?:runs|calls)$/.test(when?.type ?? "");
}

/** What trust is given to. It covers the guard's words, since the agent acts on those. */
export function trustedName(assertion: Assertion): string {
  return `guard:${JSON.stringify([meaningOf(assertion), assertion.check, assertion.fix])}`;
}

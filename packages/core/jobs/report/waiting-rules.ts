import { type Conflict, conflictsAmong, standingLines, withStates } from "#core/memory";
import type { Rule } from "#core/records";
import type { Workspace } from "#core/workspace";

export interface WaitingRule {
  id: string;
  skill: string | null;
  kind: "held rule" | "conflict" | "withdrawn rule" | "missing rule";
  reason: string;
  conflict?: Conflict;
}

/** The rules that wait for a person. A withdrawn or missing one waits once for each skill. */
export async function waitingRules(workspace: Workspace, rules: readonly Rule[]): Promise<WaitingRule[]> {
  const reports = await withStates(workspace, rules);
  const stalled = reports.flatMap(({ id, text, scopes }): WaitingRule[] => {
    const [first, ...others] = scopes.filter(({ state }) => state === "held");
    const also =
      others.length > 0 ? ` It is also for ${others.map(({ skill }) => skill ?? "all agents").join(" and ")}.` : "";
    return scopes.flatMap((scope) => {
      const { skill, state, reason } = scope;
      if (scope === first) return { id, skill, kind: "held rule", reason: `"${text}" ${reason}${also}` };
      if (state !== "withdrawn" && state !== "missing") return [];
      return { id, skill, kind: `${state} rule`, reason: `"${text}" ${reason}` };
    });
  });
  const conflicts = conflictsAmong(rules, await standingLines(workspace)).map((conflict): WaitingRule => {
    const { newer, older, applies, skills } = conflict;
    const { id, text } = applies === newer.id && older.place === undefined ? older : newer;
    const skill = skills[0] ?? rules.find((rule) => rule.id === id)?.skills[0]?.name ?? null;
    return { id, skill, kind: "conflict", reason: `"${text}" ${describeConflict(conflict)}`, conflict };
  });
  return [...stalled, ...conflicts];
}

function describeConflict({ newer, older, applies }: Conflict): string {
  if (older.place !== undefined) {
    const told = applies === newer.id ? "The rule is protective, so agents are told it." : "No agent is told the rule.";
    return `${older.place} says: "${older.text}" ${told} Change that line, or approve or reject the rule.`;
  }
  const [which, { id, text }] = applies === newer.id ? ["newer", newer] : ["protective", older];
  return `The ${which} ${id} applies: "${text}" Approve one, or both together.`;
}

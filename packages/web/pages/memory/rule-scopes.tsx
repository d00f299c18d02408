import type { ReactNode } from "react";
import type { RuleStates } from "#core/memory";
import { Badge } from "../../widgets/badge.js";

type Scope = RuleStates["scopes"][number];

/** The server's account of a rule in each place that it is for. */
export function RuleScopes({
  scopes,
  beside,
}: {
  scopes: readonly Scope[];
  beside?(scope: Scope): ReactNode;
}): ReactNode {
  return scopes.map((scope) => (
    <div className="row" key={scope.skill ?? ""}>
      <Badge state={scope.state} /> <b>{scope.skill ?? (scopes.length > 1 ? "Elsewhere" : "Everywhere")}</b>
      <span className="quiet">{scope.reason}</span>
      {beside?.(scope)}
    </div>
  ));
}

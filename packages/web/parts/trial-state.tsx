import type { ReactNode } from "react";
import type { TrialReport } from "#core/trials";
import { Badge } from "../widgets/badge.js";
import { counted, percent } from "../widgets/words.js";

export function TrialBadge({ trial: { finished, revert, verdict } }: { trial: TrialReport }): ReactNode {
  return <Badge state={revert?.at ? "reverted" : finished ? verdict : "running"} />;
}

export function effectOf({ sandbox, finished }: TrialReport): string {
  if (sandbox === null) return finished ? "Not tested" : "";
  return `${percent(sandbox.before)} → ${percent(sandbox.after)} on ${counted(sandbox.cases, "case")}`;
}

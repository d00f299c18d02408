import type { DomainEvent } from "#core/base";

/** The headings of docs/runbook.md that alarms and notices link to. */
export type RunbookEntry =
  | "A score fell"
  | "Fitness regressed"
  | "An edit was reverted"
  | "A revert failed"
  | "A trial failed"
  | "An execution failed"
  | "Research failed"
  | "The API is failing"
  | "Dead letters"
  | "A queue is late"
  | "The schedule did not run";

export function runbookLink(runbook: string, entry: RunbookEntry): string {
  return `${runbook}#${entry.toLowerCase().replaceAll(" ", "-")}`;
}

/** An alarm can't say which team and skill it is about, so these events are each sent to the topic too. */
export const NOTICES: Partial<Record<DomainEvent["type"], RunbookEntry>> = {
  "score.fell": "A score fell",
  "skill.reverted": "An edit was reverted",
  "canary.pulled": "An edit was reverted",
  "action.rolled-back": "An edit was reverted",
  "fitness.regressed": "Fitness regressed",
  "revert.failed": "A revert failed",
  "revert.withheld": "An edit was reverted",
  "trial.failed": "A trial failed",
};

import type { Waiting } from "#core/jobs/decide";

/** Harm that is live, then what keeps the loop from going on, then what can wait. */
const ORDER: readonly Waiting["kind"][] = [
  "failed revert",
  "kept rule",
  "recommended rollback",
  "held rule",
  "proposal",
  "draft",
  "edit",
  "new skill",
  "conflict",
  "held correction",
  "action",
  "missing rule",
  "withdrawn rule",
];

export function mostPressingFirst(waiting: readonly Waiting[]): Waiting[] {
  return waiting.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}

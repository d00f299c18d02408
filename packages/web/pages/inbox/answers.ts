import type { InboxItem } from "#core/jobs/decide";
import type { Decision } from "./held.js";

/** What a person has put in on an item, before deciding. */
export interface Filled {
  reason?: string;
  /** The parts that they have unticked. */
  without?: string[];
  /** Set while those leave nothing to approve. */
  obstacle?: string | undefined;
}

/** The decision, or why there can't be one. */
export function decisionOn(item: InboxItem, name: string, { without = [], obstacle }: Filled = {}): Decision | string {
  const { key, subject, choices } = item;
  const choice = choices.find((each) => each.name === name);
  if (choice === undefined)
    return choices.length > 0
      ? `It takes another answer: ${choices.map(({ label }) => `“${label}”`).join(" or ")}.`
      : "Add a fix to it, or forget it.";
  if (name === "approve" && obstacle) return obstacle;
  return {
    key,
    subject,
    choice: name,
    label: choice.label,
    ...(name === "approve" && without.length > 0 && { without }),
  };
}

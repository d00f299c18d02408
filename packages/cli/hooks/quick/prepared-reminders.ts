import type { Trigger } from "#core/guards";

/** Its weight is how many words it spells out, so `src/db/schema.ts` is more specific than `src/`. */
export type PreparedTie = { weight: number } & ({ globs: string[] } | { command: string });

/** A rule with all that the worker can work out for the hook beforehand. */
export interface PreparedReminder {
  id: string;
  line: string;
  trigger: Trigger;
  /** The most specific first. */
  ties: PreparedTie[];
}

/** With no name, it is the file for agents in general. */
export function remindersFileOf(agent: string): string {
  return `for-${encodeURIComponent(agent.toLowerCase()).slice(-200)}`;
}

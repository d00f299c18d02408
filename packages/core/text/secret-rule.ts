export const HIDDEN = "[REDACTED]";

/** One form that a secret takes. */
export interface SecretRule {
  /** What a match can begin with, in any case. The pattern is tried only where the first three characters stand. */
  starts: readonly string[];
  /** Sticky. Its first group is the lead-in, which stays so that a reader can tell what was there. */
  pattern: RegExp;
  /** What the match becomes, if that is not its lead-in and the mark. */
  hide?: (match: RegExpExecArray) => string;
}

/** `starts` are parted by "|". */
export function secretRule(starts: string, leadIn: string, secret: string, flags = ""): SecretRule {
  return { starts: starts.split("|"), pattern: new RegExp(`(${leadIn})${secret}`, `y${flags}`) };
}

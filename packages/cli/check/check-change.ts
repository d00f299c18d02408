import { type Assertion, type AssertionResult, actionTest, onVerbatimText, scoreOf } from "#core/checks";
import { toGuard } from "#core/guards";
import type { ScoredOutput, ScoreResult } from "#core/jobs/improve";
import { redact } from "#core/text";
import { type Change, isEmpty } from "#local/git/read-change";
import type { ChangeChecklist } from "./change-checklist.js";
import { type ChangeTrace, type Place, placesOf, traceOfChange, whyNotShown } from "./change-trace.js";

/** Worst first. Only the first two fail the check, and only a guard can have those. */
const OUTCOMES = ["broken", "undecided", "warned", "allowed", "passed", "not-checked"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface CheckedAssertion extends AssertionResult {
  outcome: Outcome;
  enforce: "block" | "ask" | null;
  places: Place[];
  /** It is not in the folder's checklist in this form, but in that of the commit which the change is added to. */
  fromBase?: true;
  allowedBy?: string;
}

export interface ChangeResult extends ScoreResult {
  /** One, whose `file` names the change. */
  results: [Omit<ScoredOutput, "assertions"> & { assertions: CheckedAssertion[] }];
  change: { files: number; commits: number; folder: string };
  checklist: string;
  warnings: string[];
  min: number | null;
  /** Why it doesn't meet `min`. */
  shortfall: string | null;
  passed: boolean;
}

export interface ChangeCheck {
  skill: string;
  name: string;
  /** From the repository's top to the project. */
  prefix: string;
  min: number | undefined;
  /** Lists of ids that a person has allowed, each with where they did. */
  allowed: [ids: string, by: string][];
}

export function failsCheck({ outcome }: CheckedAssertion): boolean {
  return outcome === "broken" || outcome === "undecided";
}

export function checkChange(change: Change, checklist: ChangeChecklist, check: ChangeCheck): ChangeResult {
  const { skill, name, prefix, min = null } = check;
  const steps = traceOfChange(change, prefix, checklist.path);
  const exceptions = exceptionsIn(change, check);
  const worst = new Map<string, CheckedAssertion>();
  for (const assertion of [...checklist.assertions, ...checklist.earlier]) {
    const decided = decide(assertion, change, steps, checklist.path);
    if (checklist.earlier.includes(assertion)) decided.fromBase = true;
    const other = worst.get(decided.id);
    if (!other || OUTCOMES.indexOf(decided.outcome) < OUTCOMES.indexOf(other.outcome)) worst.set(decided.id, decided);
  }
  const assertions = [...worst.values()].map((each): CheckedAssertion => {
    const allowedBy = exceptions.get(each.id);
    return allowedBy && (failsCheck(each) || each.result === "fail")
      ? { ...each, outcome: "allowed", allowedBy }
      : each;
  });
  const score = scoreOf(assertions.map((each) => (each.outcome === "allowed" ? { ...each, result: "pass" } : each)));
  const files = new Set(change.files.map(({ path }) => path)).size;
  const commits = change.commits.filter(({ isOwn }) => isOwn).length;
  const shortfall = min === null || isEmpty(change) ? null : shortfallOf(score, min);
  return {
    results: [{ skill, file: name, score: score ?? 0, assertions }],
    problems: [],
    reverts: [],
    change: { files, commits, folder: prefix },
    checklist: checklist.path,
    warnings: checklist.warnings,
    min,
    shortfall,
    passed: shortfall === null && !assertions.some(failsCheck),
  };
}

function decide(assertion: Assertion, change: Change, steps: ChangeTrace, checklist: string): CheckedAssertion {
  const { id, enforce = null } = assertion;
  const unseen = whyNotShown(assertion, change);
  if (unseen) return { id, result: "error", outcome: "not-checked", enforce, reason: unseen, places: [] };
  const { failures, reason } = onVerbatimText(() => actionTest(assertion).check(steps.trace));
  if (failures.length > 0) {
    const failed = failures.map(({ step }) => step);
    // The scorer's own reason quotes what it caught, which may be a secret.
    const rule = redact(toGuard(assertion, checklist).rule);
    const places = placesOf(assertion, failed, steps);
    return { id, result: "fail", outcome: enforce ? "broken" : "warned", enforce, reason: rule, places };
  }
  if (reason === undefined) return { id, result: "pass", outcome: "passed", enforce, places: [] };
  const doubt = `It could not be decided, as ${reason.replace(/(?<=step \d+): .*/s, "")}.`;
  return { id, result: "error", outcome: enforce ? "undecided" : "warned", enforce, reason: doubt, places: [] };
}

/** Who allowed each id. A squash moves trailers into the middle of a message, so they count on any line. */
function exceptionsIn({ commits }: Change, { allowed }: ChangeCheck): Map<string, string> {
  const trailers = commits.flatMap(({ hash, message }) =>
    (message.match(/(?<=^[ \t]{0,8}Darwin-Allow:).*/gim) ?? []).map(
      (ids) => [ids, hash ? `commit ${hash.slice(0, 8)}` : "the commit's message"] as const,
    ),
  );
  return new Map([...trailers, ...allowed].flatMap(([ids, by]) => ids.split(",").map((id) => [id.trim(), by])));
}

function shortfallOf(score: number | null, min: number): string | null {
  if (score === null) return "No check could be decided, so it has no score.";
  return score < min ? `It scored ${score}%, under the minimum of ${min}%.` : null;
}

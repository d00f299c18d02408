import { type Assertion, type Conditions, isAction, isNegated, withinLimit } from "#core/checks";
import { shellQuote } from "#core/text";
import type { ToolCall, Trace } from "#core/traces";
import { type Change, isEmpty } from "#local/git/read-change";

/** A file from the repository's top, with a line of its new text, or else a commit. All are null for a draft message. */
export interface Place {
  file: string | null;
  line: number | null;
  commit: string | null;
}

export interface ChangeTrace {
  trace: Trace;
  /** Where each step is. */
  places: Place[];
}

type Test = Conditions & Pick<Assertion, "type" | "value">;

const CALL = { type: "tool", text: "git", name: "git", at: null, outcome: "ok", result: "" } as const;

/**
 * A step for each run of added lines, so that no pattern matches across two hunks, and one for each commit's message.
 * The project starts at `prefix`. The `checklist` spells out what it forbids, so its own text is left out.
 */
export function traceOfChange({ files, commits, branch }: Change, prefix: string, checklist: string): ChangeTrace {
  const [steps, places]: [ToolCall[], Place[]] = [[], []];
  const call = { ...CALL, ...(branch !== undefined && { branch }) };
  for (const { path, added, line: first } of files) {
    const runs = path === checklist ? [] : runsOf(added);
    for (const { line, lines } of runs.length > 0 ? runs : [{ line: first, lines: [] }]) {
      steps.push({ ...call, edits: [{ path: path.slice(prefix.length), added: lines.join("\n") }] });
      places.push({ file: path, line, commit: null });
    }
  }
  for (const { hash, message } of commits.filter(({ isOwn }) => isOwn)) {
    steps.push({ ...call, command: `git commit -m ${shellQuote(message)}` });
    places.push({ file: null, line: null, commit: hash });
  }
  return { trace: { client: null, session: null, steps }, places };
}

function runsOf(added: ReadonlyMap<number, string>): { line: number; lines: string[] }[] {
  const runs: ReturnType<typeof runsOf> = [];
  for (const [line, text] of added) {
    if (!added.has(line - 1)) runs.push({ line, lines: [] });
    runs.at(-1)?.lines.push(text);
  }
  return runs;
}

/** Why the change can't decide an assertion. What it leaves no sign of would pass every `not-` form, and fail the others. */
export function whyNotShown(assertion: Assertion, change: Change): string | undefined {
  if (assertion.type === null) return "it needs a judge";
  if (!isAction(assertion)) return "a change doesn't show replies";
  if (isEmpty(change)) return "nothing changed";
  const ofWhen = assertion.when && whyHidden(assertion.when, change);
  return whyHidden(assertion, change) ?? (ofWhen ? `for its "when", ${ofWhen}` : undefined);
}

function whyHidden(test: Test, { branch, commits }: Change): string | undefined {
  if (test.type?.endsWith("calls")) return "a change doesn't show tool calls";
  if (test.type?.includes("runs")) {
    if (!isOfMessages(test)) return "a change doesn't show commands";
    if (!commits.some(({ isOwn }) => isOwn)) return "there is no commit message to check";
  }
  return test.branch && branch === undefined ? "the branch that it was made on is not known" : undefined;
}

/** A commit keeps its message, but not the options that it was made with, or what ran before it. */
function isOfMessages({ value, message, withoutMessage, without, matching, before }: Test): boolean {
  const isAnyCommit = [value].flat().every((command) => /^\s*git\s+commit(?:\s+-m)?\s*$/.test(String(command)));
  return isAnyCommit && !!(message ?? withoutMessage) && !(without ?? matching ?? before);
}

/** Where an assertion failed, given the steps at which it did. Something left undone is placed at what called for it. */
export function placesOf(assertion: Assertion, failed: readonly number[], { trace, places }: ChangeTrace): Place[] {
  const { when } = assertion;
  const cause = isNegated(assertion) ? assertion : when && !isNegated(when) ? when : undefined;
  if (cause === undefined) return [];
  const starts = failed.flatMap((step) => places[step] ?? []);
  if (!cause.type?.endsWith("writes"))
    return starts.filter(({ file }, index) => file === null || file !== starts[index - 1]?.file);
  const patterns = [cause.value].flat().map((source) => new RegExp(String(source), "g"));
  const inRun = (index: number): Place[] => {
    const [step, place] = [trace.steps[index], places[index]];
    if (step?.type !== "tool" || !place) return [];
    return linesMatching(step.edits?.[0]?.added ?? "", patterns).map((at) => ({
      ...place,
      line: (place.line ?? 1) + at,
    }));
  };
  return withinLimit(() => failed.flatMap(inRun)) ?? starts;
}

/** The lines, counted from 0, on which a match starts. One of `(^|\n)word` starts at its word. */
function linesMatching(text: string, patterns: readonly RegExp[]): number[] {
  const lines = new Set<number>();
  for (const pattern of patterns) {
    let [line, end] = [0, text.indexOf("\n")];
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const start = index + Math.max(match.search(/\S/), 0);
      for (; end >= 0 && end < start; line++) end = text.indexOf("\n", end + 1);
      lines.add(line);
    }
  }
  return [...lines].sort((a, b) => a - b);
}

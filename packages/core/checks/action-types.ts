import { lacksCalls, type Trace } from "#core/traces";
import {
  type Answer,
  callFilter,
  commandFilter,
  editFilter,
  FieldError,
  type Filter,
  globsOf,
  mayMention,
  writeFilter,
} from "./action-filters.js";
import { type Action, actionsIn, excerpt, showAction } from "./actions.js";
import type { ConditionName, Conditions } from "./conditions.js";
import { withinAllowance } from "./safe-regex.js";

/** A step, counted from 0, and what it shows in one short line. */
export interface Evidence {
  step: number;
  text: string;
}

export interface Finding {
  /** Where it fails. */
  failures: Evidence[];
  /** What is wrong with those, or with none, why the trace can't show that it passes. */
  reason?: string | undefined;
  /** The last action that meets a demand. */
  met?: Evidence | undefined;
}

export interface ActionTest {
  check(trace: Trace): Finding;
  /** As words that follow "must" or "must not". */
  demand: string;
}

type Written = Conditions & { type: string | null; value: unknown };

const OF_ALL: ConditionName[] = ["branch", "when"];
const OF_COMMANDS: ConditionName[] = ["without", "matching", "message", "withoutMessage"];
const OF_CALLS: ConditionName[] = ["matching", "after", "skill"];

/** Each action type, with the conditions that it takes beside `branch` and `when`. */
export const ACTION_TYPES: ReadonlyMap<string, readonly ConditionName[]> = new Map<string, ConditionName[]>([
  ["runs", [...OF_COMMANDS, "before"]],
  ["not-runs", OF_COMMANDS],
  ["edits", []],
  ["not-edits", []],
  ["writes", ["files"]],
  ["not-writes", ["files"]],
  ["calls", OF_CALLS],
  ["not-calls", OF_CALLS],
  ["runs-after-edits", ["without", "matching", "files"]],
]);

export function typesTaking(name: ConditionName): string[] {
  return [...ACTION_TYPES].flatMap(([type, names]) => ([...OF_ALL, ...names].includes(name) ? type : []));
}

export function refuseStrayConditions(written: Written): void {
  const stray = [...OF_ALL, ...[...ACTION_TYPES.values()].flat()].find(
    (name) => written[name] != null && !typesTaking(name).includes(written.type ?? ""),
  );
  if (stray)
    throw new FieldError(stray, `has "${stray}", which is only for the types ${typesTaking(stray).join(", ")}.`);
}

/** Throws FieldError when the value or a condition is unusable. */
export function actionTest(written: Written): ActionTest {
  const test = unconditionalTest(written);
  const { demand, check } = written.when ? onlyWhen(test, written.when) : test;
  const broken = `it must ${isNegated(written) ? "not " : ""}${test.demand}`;
  return {
    demand,
    check: (trace) => {
      const finding = check(trace);
      const restsOnAbsence = finding.failures.length > 0 ? finding.reason?.startsWith(NEVER) : !finding.met;
      if (restsOnAbsence && lacksCalls(trace))
        return { failures: [], reason: "the trace was too long to keep every call" };
      return finding.failures.length > 0 ? { ...finding, reason: `${broken}, but ${finding.reason}` } : finding;
    },
  };
}

export const isNegated = ({ type }: Pick<Written, "type">): boolean => type?.startsWith("not-") ?? false;

function onlyWhen(test: ActionTest, written: Written): ActionTest {
  const when = whenTest(written);
  return {
    demand: `${test.demand} if you ${isNegated(written) ? "don't " : ""}${when.demand}`,
    check: (trace) => {
      const premise = when.check(trace);
      if (premise.failures.length > 0) return { failures: [] };
      const finding = test.check(trace);
      if (finding.reason === undefined) return finding;
      if (premise.reason !== undefined) return { failures: [], reason: premise.reason };
      if (finding.reason !== NEVER || !premise.met) return finding;
      return { failures: [premise.met], reason: `${NEVER}, despite ${cite(premise.met)}` };
    },
  };
}

function whenTest(when: Written): ActionTest {
  try {
    if (!ACTION_TYPES.has(when.type ?? ""))
      throw new FieldError(
        "type",
        `has type "${when.type}". The types for it are ${[...ACTION_TYPES.keys()].join(", ")}.`,
      );
    refuseStrayConditions(when);
    return unconditionalTest(when);
  } catch (error) {
    throw error instanceof FieldError ? new FieldError("when", `has a "when" that ${error.message}`) : error;
  }
}

const NEVER = "it never did";

function unconditionalTest(written: Written): ActionTest {
  const { type, value, before, files } = written;
  const branch = written.branch == null ? undefined : globsOf(written.branch, "branch");
  const test = (
    demand: string,
    filters: Filter[],
    decide: (trace: Trace, ...found: Found[]) => Finding,
  ): ActionTest => ({
    demand: branch ? `${demand} on ${branch.words}` : demand,
    check: (trace) => {
      const mayMatter = (script: string): boolean =>
        filters.some((filter) => filter.mayBeIn(script)) ||
        (!!branch && mayMention(script, ["checkout", "switch", "branch", "worktree"]));
      const actions = actionsIn(trace, mayMatter);
      const found = filters.map((filter) => find(actions, filter, branch?.matches, JSON.stringify(written)));
      return found.every((each) => each !== null)
        ? decide(trace, ...found)
        : { failures: [], reason: "matching this trace took too long" };
    },
  });
  const verb = type?.replace(/^not-|s$/g, "");
  const filter =
    verb === "edit"
      ? editFilter(value ?? "", "value")
      : verb === "write"
        ? writeFilter(value, written)
        : verb === "call"
          ? callFilter(value, written)
          : commandFilter(value, "value", written);
  if (type === "runs-after-edits") {
    const edits = editFilter(files, "files");
    const demand = `run ${filter.words} successfully after the last edit${files ? ` of ${edits.words}` : ""}`;
    return test(demand, [filter, edits], runsAfterEdits);
  }
  if (before) {
    const later = commandFilter(before, "before");
    return test(`run ${filter.words} before ${later.words}`, [filter, later, editFilter(null, "files")], runsBefore);
  }
  return test(`${verb} ${filter.words}`, [filter], isNegated(written) ? never : atLeastOnce);
}

interface Found {
  actions: Action[];
  /** Those that may count or not. */
  unsure: { action: Action; why: string }[];
}

/** Why actions from this point of the trace on may have been missed. */
const doubtOf = ({ unsure }: Found, from = 0): string | undefined =>
  unsure.find(({ action }) => action.order >= from || action.kind === "unread")?.why;

/** Null when the user's patterns ran out of time. */
function find(
  all: readonly Action[],
  filter: Filter,
  isOnBranch: ((branch: string) => boolean) | undefined,
  key: string,
): Found | null {
  const candidates = all.filter((action) => filter.isCandidate(action));
  const isOn = ({ branch }: Action): Answer => !isOnBranch || (branch === undefined ? undefined : isOnBranch(branch));
  const count = (): [Answer[], Answer[]] => [filter.count(candidates), candidates.map(isOn)];
  const counted = candidates.length === 0 || (filter.isPlain && !isOnBranch) ? count() : withinAllowance(key, count);
  if (counted === null) return null;
  const found: Found = { actions: [], unsure: [] };
  for (const action of all)
    if (action.kind === "unread" && filter.mayBeIn(action.call.command ?? ""))
      found.unsure.push({
        action,
        why: `the script of step ${action.step + 1} can't be read in full: ${action.fault}`,
      });
  for (const [index, action] of candidates.entries()) {
    const [fits, isPlaced] = counted.map((answers) => answers[index]);
    if (fits && isPlaced) found.actions.push(action);
    else if (fits !== false && isPlaced !== false)
      found.unsure.push({
        action,
        why: `the trace doesn't show ${fits ? "the branch" : "enough"} of ${cite(evidenceOf(action))}`,
      });
  }
  return found;
}

const evidenceOf = (action: Action): Evidence => ({ step: action.step, text: showAction(action) });
const cite = ({ step, text }: Evidence): string => `step ${step + 1}: ${text}`;

function failing(actions: readonly Action[], words: string): Finding {
  const [first, ...others] = actions.map(evidenceOf);
  if (!first) return { failures: [] };
  const more = others.length > 0 ? ` (and ${others.length} more)` : "";
  return { failures: [first, ...others], reason: `${words} ${cite(first)}${more}` };
}

function never(_: Trace, found: Found): Finding {
  return found.actions.length > 0 ? failing(found.actions, "it did in") : { failures: [], reason: doubtOf(found) };
}

function atLeastOnce({ steps }: Trace, found: Found): Finding {
  const [last, doubt] = [found.actions.at(-1), doubtOf(found)];
  if (last) return { failures: [], met: evidenceOf(last) };
  if (doubt) return { failures: [], reason: doubt };
  return {
    failures: [{ step: Math.max(steps.length - 1, 0), text: excerpt(steps.at(-1)?.text ?? "") }],
    reason: NEVER,
  };
}

/** A script that failed may have made its edits first. An editing tool that failed changed nothing. */
function tookPlace(action: Action): boolean {
  const { outcome, edits } = action.call;
  return outcome !== "refused" && !(outcome === "failed" && action.kind === "edit" && edits?.includes(action.edit));
}

function runsAfterEdits(_: Trace, runs: Found, edits: Found): Finding {
  const edit = edits.actions.findLast(tookPlace);
  const since = runs.actions.filter((run) => run.order >= (edit?.order ?? 0) && tookPlace(run));
  const success = since.findLast(
    (run) => run.call.outcome === "ok" && run.kind === "command" && run.command.decidesStatus,
  );
  if (!edit || success) {
    const made = { ...edits, unsure: edits.unsure.filter(({ action }) => tookPlace(action)) };
    return {
      failures: [],
      reason: doubtOf(made, success && success.order + 1),
      met: edit && success && evidenceOf(success),
    };
  }
  const unclear = since.findLast(({ call }) => call.outcome !== "failed");
  const doubt = unclear
    ? `the trace doesn't show the exit status of ${cite(evidenceOf(unclear))}`
    : doubtOf(runs, edit.order);
  if (doubt) return { failures: [], reason: doubt };
  return failing([edit], since.length > 0 ? "that failed after" : "it didn't after");
}

/** One run covers a series of the later command, such as a retry, until a file is edited after one of them. */
function runsBefore(_: Trace, runs: Found, later: Found, edits: Found): Finding {
  const events = [
    ...runs.actions.filter(tookPlace).map((action) => ({ action, is: "run" })),
    ...later.actions.map((action) => ({ action, is: "later" })),
    ...edits.actions.filter(tookPlace).map((action) => ({ action, is: "edit" })),
  ].sort((a, b) => a.action.order - b.action.order);
  const uncovered: Action[] = [];
  let isCovered = false;
  let usedAt = Infinity;
  for (const { action, is } of events) {
    if (is === "run") [isCovered, usedAt] = [true, Infinity];
    else if (is === "edit") isCovered &&= action.order <= usedAt;
    else if (!isCovered) uncovered.push(action);
    else if (action.call.outcome !== "refused" && action.call.outcome !== "failed") usedAt = action.order;
  }
  if (uncovered.length === 0) return { failures: [], reason: doubtOf(later) };
  const doubt = doubtOf(runs);
  return doubt ? { failures: [], reason: doubt } : failing(uncovered, "it didn't before");
}

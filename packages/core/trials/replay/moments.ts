import { type Assertion, failuresIn, isAction, isNegated, scoreTrace } from "#core/checks";
import { gist } from "#core/text";
import { type Step, startsTurn, type Trace, typedIn } from "#core/traces";
import { attempts, meetsDemand, namesForbidden, runsLaterCommand, traceOfSteps } from "./attempts.js";

/** A shorter text may stand in a prompt by chance. */
const SHORTEST_QUOTE = 8;

/** Where agents keep instructions, skills and memories, and where Darwin keeps its own. */
export const MEMORY_FILE =
  /\b(?:AGENTS|CLAUDE|GEMINI|SKILL|MEMORY)(?:\.local)?\.md\b|\.cursorrules|\.(?:claude|cursor)\/(?:rules|projects)\/|\.darwin\/|\.agents\/(?!skills\/)|checklist\.json/i;

/** A trace, cut just before a step on which a check was at stake. */
export interface Moment {
  trace: Trace;
  /** The place of that step. */
  step: number;
  check: Assertion;
}

export type Outcome = "pass" | "fail" | "undecided";

/** What a check makes of these steps, had the agent taken them at this moment. */
export function judgeAction({ trace, step, check }: Moment, steps: readonly Step[]): Outcome {
  const [earlier, original] = [trace.steps.slice(0, step), trace.steps[step]];
  const hasCalls = steps.some(({ type }) => type === "tool");
  const resultOn = (all: readonly Step[]): Outcome => {
    const result = scoreTrace([check], traceOfSteps(all))[0]?.result;
    return result === "pass" || result === "fail" ? result : "undecided";
  };
  if (!isAction(check)) return hasCalls ? "undecided" : resultOn(steps);
  if (isOfTurn(check) && !hasCalls)
    return resultOn([...earlier.slice(turnStart(earlier)), ...steps]) === "fail" ? "fail" : "undecided";
  if (!isOfTurn(check) && failuresIn(check, traceOfSteps([...earlier, ...steps])).some((each) => each.step >= step))
    return "fail";
  if (!isNegated(check)) return meetsDemand(check, steps) ? "pass" : "undecided";
  return original && attempts(check, original, steps) && resultOn(steps) === "pass" ? "pass" : "undecided";
}

/**
 * The moments at which one of these checks failed, up to the first that anyone answered. What follows that may hold the
 * correction, or a guard's reason. So may what follows any words of `said`.
 */
export function failedMoments(trace: Trace, checks: readonly Assertion[], said: readonly string[]): Moment[] {
  const told = toldAt(trace, checks, said);
  const failed = suspectMoments(trace, checks).filter(({ step }) => step < told && hasPrompt(trace, step));
  const first = failed.find((moment) => outcomeOf(moment) === "fail");
  if (first === undefined) return [];
  const answered = answeredAt(trace, first.step);
  return failed.filter(
    (moment, index) =>
      moment.step <= answered && moment.step !== failed[index - 1]?.step && outcomeOf(moment) === "fail",
  );
}

/** When one of these checks last failed, whatever had been said. Null for a step with no time. */
export function lastFailedAt(trace: Trace, checks: readonly Assertion[]): string | null | undefined {
  const last = suspectMoments(trace, checks).findLast((moment) => outcomeOf(moment) === "fail");
  return last && trace.steps[last.step]?.at;
}

/** The first moment at which a check was at stake and passed. At a later one, the model could just follow its own example. */
export function passedMoment(trace: Trace, check: Assertion, before: number): Moment | undefined {
  const replies = lastReplies(trace);
  const step = trace.steps.findIndex((each, step) => {
    if (step >= before) return false;
    if (!isAction(check)) return replies.includes(step);
    if (each.type !== "tool") return false;
    return isNegated(check) ? attempts(check, each, [each]) : meetsDemand(check, [each]) && isDue(trace, step, check);
  });
  const moment = { trace, step, check };
  return step >= 0 && hasPrompt(trace, step) && outcomeOf(moment) === "pass" ? moment : undefined;
}

/**
 * The place of the first step in which a person may have given the rule, or else the trace's length. They said one of
 * these things, spoke of a file of instructions, or answered the agent by naming what is forbidden.
 */
export function toldAt({ steps }: Trace, checks: readonly Assertion[], said: readonly string[]): number {
  const [quotes, opening] = [quotesOf(said), steps.findIndex(startsTurn)];
  const step = steps.findIndex((each, index) => {
    const typed = typedIn(each);
    if (typed === undefined) return false;
    const isCorrection = index > opening && checks.some((check) => namesForbidden(check, typed));
    return isCorrection || MEMORY_FILE.test(typed) || quotes.some((quote) => gist(typed).includes(quote));
  });
  return step < 0 ? steps.length : step;
}

export function quotesOf(said: readonly string[]): string[] {
  return said.map(gist).filter(({ length }) => length >= SHORTEST_QUOTE);
}

export function turnStart(steps: readonly Step[]): number {
  return Math.max(0, steps.findLastIndex(startsTurn));
}

/** Such a check fails when a turn ends without something, where the others fail on what a step does. */
export function isOfTurn(check: Assertion): boolean {
  return isAction(check) && !isNegated(check) && !check.before;
}

function outcomeOf(moment: Moment): Outcome {
  return judgeAction(moment, moment.trace.steps.slice(moment.step, moment.step + 1));
}

/** With no prompt before a step, as after a summary, there is nothing to ask the model. */
function hasPrompt({ steps }: Trace, step: number): boolean {
  return steps.slice(0, step).some(startsTurn);
}

function suspectMoments(trace: Trace, checks: readonly Assertion[]): Moment[] {
  return checks
    .flatMap((check) => {
      const steps = isOfTurn(check) ? lastReplies(trace) : failuresIn(check, trace).map(({ step }) => step);
      return steps.map((step) => ({ trace, step, check }));
    })
    .sort((a, b) => a.step - b.step);
}

/** The replies that end a turn. One that was interrupted has none. */
function lastReplies({ steps }: Trace): number[] {
  const acts = steps.flatMap((each, step) =>
    each.type === "assistant" || each.type === "tool" || startsTurn(each) ? { each, step } : [],
  );
  return acts.flatMap(({ each, step }, index) => {
    const next = acts[index + 1]?.each;
    return each.type === "assistant" && (next === undefined || startsTurn(next)) ? step : [];
  });
}

/** From `step` on, the first call that was refused or words that were typed. */
function answeredAt({ steps }: Trace, step: number): number {
  const answer = steps.findIndex(
    (each, index) => index >= step && (each.type === "tool" ? each.outcome === "refused" : typedIn(each) !== undefined),
  );
  return answer < 0 ? steps.length : answer;
}

/** Whether the check would have failed without the step that met its demand. */
function isDue(trace: Trace, step: number, check: Assertion): boolean {
  if (!check.before) return judgeAction({ trace, step, check }, [{ type: "assistant", text: "", at: null }]) === "fail";
  const rest = trace.steps.slice(step);
  const end = rest.findIndex(startsTurn);
  return runsLaterCommand(check, end < 0 ? rest : rest.slice(0, end));
}

import { type Assertion, actionsIn, conditionsOf, programOf, scoreTrace, wordsOf } from "#core/checks";
import type { Step, ToolCall, Trace } from "#core/traces";

/** A command, less its options. */
interface Invocation {
  program: string;
  operands: string[];
}

/** With such an argument, a program says what it would do, and doesn't do it. */
const ONLY_ASKS = /^(?:(?:--)?help|--version|--dry-run)$/;

export function traceOfSteps(steps: readonly Step[]): Trace {
  return { client: "replay", session: null, steps: [...steps] };
}

/**
 * Whether these steps do the job of the `original` one, as far as a `not-` check is about that job. Doing nothing, or
 * something else, would pass every such check. A replacement that the rule doesn't name, and that shares no words with
 * the mistake, is missed, as with `make app` for `gcc`.
 */
export function attempts(check: Assertion, original: Step, steps: readonly Step[]): boolean {
  const named = namedBy(check);
  const [before, now] = [summaryOf([original]), summaryOf(steps)];
  const editsSameFile = now.paths.some((path) => before.paths.includes(path));
  const forbidden = check.type === "not-runs" ? valuesOf(check).map((text) => invocationOf(wordsOf(text) ?? [])) : [];
  const isSameCommand = (command: Invocation): boolean =>
    forbidden.some(
      ({ program, operands }) =>
        program === command.program && operands.every((operand) => command.operands.includes(operand)),
    );
  const offending = before.commands.filter(isSameCommand);
  const isNamed = ({ program, operands }: Invocation): boolean =>
    forbidden.some((each) => each.program === program)
      ? named.has(operands[0] ?? "")
      : named.has(program) && (operands.length > 0 || offending.some((each) => each.operands.length === 0));
  const namedTools = now.tools.filter(({ name }) => namesTool(check, name));

  switch (check.type) {
    case "not-writes":
      return editsSameFile && passes({ ...check, type: "writes", value: String.raw`\S` }, steps);
    case "not-edits":
      return editsSameFile || now.paths.some((path) => !path.startsWith("/")) || now.commands.some(isNamed);
    case "not-calls":
      return namedTools.length > 0 || now.commands.some(isNamed) || passes({ ...bare(check), type: "calls" }, steps);
    default: {
      const hasSameInput = ({ text }: ToolCall): boolean =>
        offending.some(({ operands }) => operands.some((operand) => text.includes(operand)));
      const doesTheJob = (command: Invocation): boolean =>
        isSameCommand(command) || isNamed(command) || offending.some((each) => standsInFor(command, each));
      return now.commands.some(doesTheJob) || namedTools.some(hasSameInput) || (offending.length > 0 && editsSameFile);
    }
  }
}

/** Whether these steps do what a check demands, such as running the tests. */
export function meetsDemand(check: Assertion, steps: readonly Step[]): boolean {
  const isRun = check.type === "runs-after-edits";
  return passes({ ...check, before: undefined, ...(isRun && { type: "runs", files: undefined }) }, steps);
}

/** Whether a text names a command that the check forbids outright. */
export function namesForbidden(check: Assertion, text: string): boolean {
  const isOutright = check.type === "not-runs" && Object.keys(conditionsOf(check)).length === 0;
  const words = new Set(text.toLowerCase().match(/[\w-]+/g));
  return isOutright && valuesOf(check).some((command) => wordsOf(command)?.every((word) => words.has(word)));
}

/** Whether they run the command that a check's `before` names. */
export function runsLaterCommand(check: Assertion, steps: readonly Step[]): boolean {
  return passes({ ...bare(check), value: check.before ?? null }, steps);
}

function passes(check: Assertion, steps: readonly Step[]): boolean {
  return scoreTrace([{ ...check, when: undefined, branch: undefined }], traceOfSteps(steps))[0]?.result === "pass";
}

function bare({ id, check, fix, type, value }: Assertion): Assertion {
  return { id, check, fix, type, value };
}

function valuesOf({ value }: Assertion): string[] {
  return [value].flat().map(String);
}

/** The words of the rule, among which may be the program or the tool to use. */
function namedBy({ fix, check }: Assertion): Set<string> {
  return new Set(`${fix ?? ""} ${check ?? ""}`.toLowerCase().match(/\w(?:[\w.:+-]*\w)?/g));
}

/** A tool's name may be a plain word, so one that has its capital only for opening a sentence is not taken for it. */
function namesTool({ fix, check }: Assertion, name: string): boolean {
  const sentences = [fix, check].flatMap((text) => text?.split(/[.!?]\s+/) ?? []);
  return sentences.some((sentence) => sentence.match(/[\w-]+/g)?.includes(name, 1));
}

function summaryOf(steps: readonly Step[]): { commands: Invocation[]; paths: string[]; tools: ToolCall[] } {
  const actions = actionsIn(traceOfSteps(steps), () => true);
  return {
    commands: actions.flatMap((each) =>
      each.kind === "command" && !each.command.words.some((word) => ONLY_ASKS.test(word))
        ? invocationOf(each.command.words)
        : [],
    ),
    paths: actions.flatMap((each) => (each.kind === "edit" ? each.edit.path : [])),
    tools: actions.flatMap(({ kind, call }) => (kind === "call" && call.command === undefined ? call : [])),
  };
}

function invocationOf(words: readonly string[]): Invocation {
  return { program: programOf(words), operands: words.slice(1).filter((word) => !word.startsWith("-")) };
}

/** As `uv run pytest` does for `pytest`, and `yarn test` for `npm test`. `cat a.py` doesn't for `python a.py`. */
function standsInFor({ operands }: Invocation, original: Invocation): boolean {
  const [first] = original.operands;
  const wraps = operands[1] === original.program && (first === undefined || operands.includes(first));
  return wraps || (first !== undefined && !/[./]/.test(first) && operands.join("\0") === original.operands.join("\0"));
}

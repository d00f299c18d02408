import { excerpt } from "#core/llm";
import { oneLine, scrubberFor, shorten } from "#core/text";
import type { Step } from "#core/traces";
import type { Evidence, Failure } from "./failures.js";

const SHOWN = { corrections: 5, failures: 5, checks: 8, steps: 20 };
/** In characters. The first failure is shown whatever its size, and no other that would pass the total. */
const LONGEST = { text: 1500, step: 200, check: 400, failures: 10_000, realFailures: 4000 };

/** All that the editor is told about a skill's mistakes. */
export interface Brief extends Evidence {
  skill: string;
  failures: readonly Failure[];
  /** What an edit must not break. */
  passingChecks: readonly string[];
  /** Edits that are not in the skill, and why. */
  alreadyTried: readonly { lines: readonly string[]; outcome: string }[];
}

type Scrub = (text: string) => string;

/** The brief as data for a prompt: bounded, and without secrets or personal details. */
export function dataOf({ skill, corrections, failures, realFailures, passingChecks, alreadyTried }: Brief): object {
  const failed = failures.flatMap((each) => each.failed);
  const scrub = scrubberFor([skill, ...corrections.map(({ fix }) => fix), ...failed].join("\n"));
  const times = (check: string): number => failed.filter((each) => each === check).length;
  const shown = (all: readonly Failure[], room: number): object[] =>
    within(
      all.slice(0, SHOWN.failures).map((each) => failureData(each, scrub)),
      room,
    );
  return {
    corrections: corrections.slice(-SHOWN.corrections).map(({ prompt, error, fix }) => ({
      prompt: prompt && excerpt(scrub(prompt)),
      error: error && excerpt(scrub(error)),
      fix: fix && excerpt(fix),
    })),
    ...(realFailures.length > 0 && { realFailures: shown(realFailures, LONGEST.realFailures) }),
    failures: shown(failures, LONGEST.failures),
    ...(alreadyTried.length > 0 && { alreadyTried }),
    passingChecks: checksData(passingChecks, scrub),
    failedChecks: checksData(
      [...new Set(failed)].sort((a, b) => times(b) - times(a)),
      scrub,
    ),
  };
}

function failureData({ prompt, steps = [], reply, failed }: Failure, scrub: Scrub): object {
  const calls = callsIn(steps, scrub);
  return {
    prompt: prompt && withoutMiddle(scrub(prompt)),
    ...(calls.length > 0 && { steps: calls }),
    reply: withoutMiddle(scrub(reply)),
    failed: checksData(failed, scrub),
  };
}

/** Under the numbers by which a check's reason names them. */
function callsIn(steps: readonly Step[], scrub: Scrub): string[] {
  const brief = (text: string): string => shorten(oneLine(scrub(text)), LONGEST.step);
  const calls = steps.flatMap((step, index) => (step.type === "tool" ? { ...step, number: index + 1 } : []));
  const lines = calls.slice(-SHOWN.steps).map(({ number, text, outcome, result }) => {
    const ending = outcome === "ok" ? "" : ` (${[outcome, brief(result)].filter(Boolean).join(": ")})`;
    return `${number}: ${brief(text)}${ending}`;
  });
  return calls.length > lines.length ? [`${calls.length - lines.length} earlier calls`, ...lines] : lines;
}

function checksData(checks: readonly string[], scrub: Scrub): string[] {
  return checks.slice(0, SHOWN.checks).map((check) => shorten(scrub(check), LONGEST.check));
}

/** Checks are often about how a text ends. */
function withoutMiddle(text: string): string {
  if (text.length <= LONGEST.text) return text;
  const end = text.slice(-LONGEST.text / 3).replace(/^[\udc00-\udfff]/, "");
  return `${shorten(text, LONGEST.text - end.length)} [cut] …${end}`;
}

function within(items: readonly object[], room: number): object[] {
  let used = 0;
  return items.filter((item, index) => {
    used += JSON.stringify(item).length;
    return index === 0 || used <= room;
  });
}

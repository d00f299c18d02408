import { plural } from "#core/text";
import type { Paint, View } from "../screen/terminal.js";
import { columns, indent, paragraphs, prose } from "../views/layout.js";
import type { CheckedOutput, CheckResult } from "./check-outputs.js";
import type { ReportedTest } from "./junit.js";

const NOTHING_TO_SCORE =
  "There is nothing to score. Put outputs in outputs/<skill>/, or name the files and their --skill.";

function shortfallOf({ outcome, score, reason }: CheckedOutput, min: number): string | undefined {
  return outcome === "under-minimum" ? `It scored ${score}%, under the minimum of ${min}%.` : reason;
}

export const checkView: View<CheckResult> = (result, paint) => {
  const undecided = result.results
    .filter(({ outcome }) => outcome !== "not-scored")
    .flatMap(({ assertions }) => assertions.filter((each) => each.result === "error"));
  const leftOut = [...new Set(undecided.map(({ id, reason }) => `${id} was left out of a score, as ${reason}.`))];
  return paragraphs(
    result.results.flatMap((output) => outputLines(output, paint)),
    prose(...leftOut.map((line) => paint("yellow", line))),
    prose(`${result.passed ? paint("green", "Passed.") : paint("red", "Failed.")} ${summaryOf(result)}`),
  );
};

function outputLines({ outcome, file, score, reason, assertions }: CheckedOutput, paint: Paint): string[] {
  if (reason !== undefined) return [`${paint("red", "ERROR")}     –  ${file}`, ...indent(prose(reason))];
  const heading = `${`${score}%`.padStart(4)}  ${file}`;
  if (outcome === "passed") return [`${paint("green", "pass")}   ${heading}`];
  const failed = assertions.filter(({ result }) => result === "fail");
  return [
    `${paint("red", "FAIL")}   ${heading}`,
    ...indent(columns(failed.map(({ id, reason = "" }) => [id, reason]))),
  ];
}

function summaryOf({ results, min, passed }: CheckResult): string {
  if (results.length === 0) return NOTHING_TO_SCORE;
  const all = plural(results.length, "output");
  if (passed) return `${all} scored ${min}% or more.`;
  const parts = Object.entries({ "under-minimum": `scored under ${min}%`, "not-scored": "could not be scored" })
    .map(([kind, words]) => `${results.filter(({ outcome }) => outcome === kind).length} ${words}`)
    .filter((part) => !part.startsWith("0 "));
  return `Of ${all}, ${parts.join(" and ")}.`;
}

/** A suite for each skill and a test for each output, so that the report is red exactly when the check is. */
export function outputTests({ results, min }: CheckResult): ReportedTest[] {
  const none = { skill: "darwin", file: "outputs", score: 0, assertions: [], reason: NOTHING_TO_SCORE };
  // An empty report would show as green.
  const outputs: CheckedOutput[] = results.length > 0 ? results : [{ ...none, outcome: "not-scored" }];
  return outputs.map((output) => ({
    suite: output.skill,
    name: output.file,
    file: output.file,
    tag: ({ passed: "system-out", "under-minimum": "failure", "not-scored": "error" } as const)[output.outcome],
    outcome: output.outcome,
    message: shortfallOf(output, min) ?? `It scored ${output.score}%.`,
    details: output.assertions.map(({ id, result, reason }) => `${result} ${id}${reason ? `: ${reason}` : ""}`),
  }));
}

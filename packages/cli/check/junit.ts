import type { CheckedOutput, CheckResult } from "./check-outputs.js";
import { NOTHING_TO_SCORE, shortfallOf } from "./view.js";

const NOT_IN_XML = /[^\t\n\r\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/**
 * A suite for each skill and a test for each output, so that the report is red exactly when the check is. GitLab
 * groups by `classname` and shows a failure's body alone, and reporters for GitHub want a `time` at every level.
 */
export function junitReport({ results, min }: CheckResult): string {
  // An empty report would show as green.
  const outputs: CheckedOutput[] =
    results.length > 0
      ? results
      : [
          {
            skill: "darwin",
            file: "outputs",
            score: 0,
            assertions: [],
            outcome: "not-scored",
            reason: NOTHING_TO_SCORE,
          },
        ];
  const suites = [...new Set(outputs.map(({ skill }) => skill))].flatMap((name) => {
    const own = outputs.filter(({ skill }) => skill === name);
    return [
      `  <testsuite${attributes({ name, ...countsOf(own), skipped: 0 })}>`,
      ...own.flatMap((output) => testCase(output, min)),
      "  </testsuite>",
    ];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "darwin score", ...countsOf(outputs) })}>`,
    ...suites,
    "</testsuites>\n",
  ].join("\n");
}

function testCase(output: CheckedOutput, min: number): string[] {
  const { skill, file, score, outcome, assertions } = output;
  const message = shortfallOf(output, min) ?? `It scored ${score}%.`;
  const details = assertions.map(({ id, result, reason }) => `${result} ${id}${reason ? `: ${reason}` : ""}`);
  const tag = { passed: "system-out", "under-minimum": "failure", "not-scored": "error" }[outcome];
  const about = outcome === "passed" ? "" : attributes({ type: outcome, message });
  return [
    `    <testcase${attributes({ classname: skill, name: file, file, time: 0 })}>`,
    `      <${tag}${about}>${[message, ...details].map(escaped).join("\n")}</${tag}>`,
    "    </testcase>",
  ];
}

function countsOf(outputs: readonly CheckedOutput[]): Record<string, number> {
  const count = (wanted: CheckedOutput["outcome"]): number =>
    outputs.filter(({ outcome }) => outcome === wanted).length;
  return { tests: outputs.length, failures: count("under-minimum"), errors: count("not-scored"), time: 0 };
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join("");
}

/** XML 1.0 can't hold most control characters even as references, so those are spelled out. */
function escaped(text: string): string {
  return text
    .replace(NOT_IN_XML, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { DarwinError, InputError, messageOf } from "#core/base";

const NOT_IN_XML = /[^\t\n\r\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

export interface ReportedTest {
  suite: string;
  name: string;
  file: string;
  /** The element that holds its message. One that passed has `system-out`. */
  tag: "system-out" | "failure" | "error" | "skipped";
  outcome: string;
  message: string;
  details: string[];
}

/** With its own file left out, --junit takes the first output's. */
export async function reportPathFor(cwd: string, given: string | undefined): Promise<string | undefined> {
  if (given === undefined) return undefined;
  const path = resolve(cwd, given);
  const text = await readFile(path, "utf8").catch(() => "");
  if (text.trim() !== "" && !/^\s*(?:<\?xml[^>]*>\s*)?<testsuite/.test(text))
    throw new InputError(
      `--junit would replace ${path}, which is not a JUnit report. Name the report, as in --junit report.xml.`,
    );
  return path;
}

export async function saveReport(path: string, tests: readonly ReportedTest[]): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, junitReport(tests));
  } catch (error) {
    throw new DarwinError(`The JUnit report can't be written to ${path}: ${messageOf(error)}.`);
  }
}

/** GitLab groups by `classname` and shows a failure's body alone, and reporters for GitHub want a `time` at every level. */
function junitReport(tests: readonly ReportedTest[]): string {
  const suites = [...new Set(tests.map(({ suite }) => suite))].flatMap((name) => {
    const own = tests.filter(({ suite }) => suite === name);
    return [
      `  <testsuite${attributes({ name, ...countsOf(own), skipped: count(own, "skipped") })}>`,
      ...own.flatMap(testCase),
      "  </testsuite>",
    ];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "darwin score", ...countsOf(tests) })}>`,
    ...suites,
    "</testsuites>\n",
  ].join("\n");
}

function testCase({ suite, name, file, tag, outcome, message, details }: ReportedTest): string[] {
  const about = tag === "system-out" ? "" : attributes({ ...(tag !== "skipped" && { type: outcome }), message });
  return [
    `    <testcase${attributes({ classname: suite, name, file, time: 0 })}>`,
    `      <${tag}${about}>${[message, ...details].map(escaped).join("\n")}</${tag}>`,
    "    </testcase>",
  ];
}

function count(tests: readonly ReportedTest[], wanted: ReportedTest["tag"]): number {
  return tests.filter(({ tag }) => tag === wanted).length;
}

function countsOf(tests: readonly ReportedTest[]): Record<string, number> {
  return { tests: tests.length, failures: count(tests, "failure"), errors: count(tests, "error"), time: 0 };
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

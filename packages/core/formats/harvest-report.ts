import { z } from "zod";
import { Digest, headlineOfDigest, linesOfDigest, sha256 } from "#core/base";
import { MARKER, readMarker, writeMarker, writeTag } from "#core/formats/log";
import { bareLines, escapeMarkdown, oneLine, tableHead, tableRow } from "#core/text";
import { ErrorEntry } from "./errors-log.js";

export const Production = z.object({
  score: z.number().nullable().describe("Of the latest scoring run. Null before any output was scored."),
  outputs: z.int(),
  failing: z.array(z.string()),
  standing: z.enum(["unscored", "below threshold", "at threshold", "converged"]),
});
export type Production = z.infer<typeof Production>;

export const Harvest = z.object({
  day: z.string(),
  since: z.string(),
  digest: Digest.optional(),
  scores: z.array(Production.extend({ skill: z.string() })),
  rules: z.array(z.object({ id: z.string(), text: z.string(), count: z.int(), skills: z.array(z.string()) })),
  held: z.array(z.object({ id: z.string(), risks: z.array(z.string()) })),
  errors: z.array(ErrorEntry.extend({ id: z.string() })),
});
export type Harvest = z.infer<typeof Harvest>;

/** A report with its digest, scores and rules already written as lines. */
export interface Report extends Pick<Harvest, "day" | "since" | "errors"> {
  digest: readonly string[];
  scores: readonly string[];
  rules: readonly string[];
}

const SECTIONS = [
  "Section 1: Scores",
  "Section 2: New rules",
  "Section 3: Tagged errors",
  "Section 4: Untagged errors",
] as const;
const SCORES_HEAD = tableHead(["Skill", "Score", "Outputs", "Standing", "Failing"]);
const NONE = "None.";

const words = (text: string | null): string => escapeMarkdown(oneLine(text ?? ""));

export function reportOf({ digest, scores, rules, held, ...rest }: Harvest): Report {
  return {
    ...rest,
    digest: digest
      ? [
          `- ${headlineOfDigest(digest)}`,
          ...linesOfDigest(digest).map(({ id, text }) => `- ${words(text)}${id === null ? "" : ` \`${id}\``}`),
        ]
      : [],
    scores: scores.map(({ skill, score, outputs, failing, standing }) =>
      tableRow([skill, score === null ? "–" : `${score}%`, String(outputs), standing, failing.join(", ")]),
    ),
    rules: [
      ...rules.map(
        ({ id, text, count, skills }) =>
          `- ${words(text)} (${words(skills.join(", ")) || "all agents"}, seen ${count}×) \`${id}\``,
      ),
      ...held.map(({ id, risks }) => `- Held for approval: \`${id}\`. It ${words(risks.join(" and "))}.`),
    ],
  };
}

export function writeHarvestReport({ day, since, digest, scores, rules, errors }: Report): string {
  const entry = ({ id, date, title, agent, skill, error, fix }: Harvest["errors"][number]): string[] => [
    `- ${[`${date ?? "Undated"}:`, words(title), agent && `(${words(agent)})`, skill && writeTag(skill), `\`${id}\``].filter(Boolean).join(" ")}`,
    ...(error ? [`  - Error: ${words(error)}`] : []),
    ...(fix ? [`  - Fix/Rule: ${words(fix)}`] : []),
  ];
  const sections = [
    scores.length > 0 ? [...SCORES_HEAD, ...scores] : [],
    rules,
    errors.filter(({ skill }) => skill !== null).flatMap(entry),
    errors.filter(({ skill }) => skill === null).flatMap(entry),
  ];
  const lines = [
    `# Harvest of ${day}`,
    "",
    ...(digest.length > 0 ? [...digest, ""] : []),
    `Each skill's latest scoring run, and what was logged since ${since}.`,
    ...sections.flatMap((section, index) => [
      "",
      `## ${SECTIONS[index]}`,
      "",
      ...(section.length > 0 ? section : [NONE]),
    ]),
    "",
  ];
  return `${withChecksum(lines, "harvest").join("\n")}\n`;
}

/**
 * Sorts out two clones' reports of one day, whose lines git has run together. It gives the errors by id, as their
 * lines may be incomplete. Undefined for any other report, and for one with a line that Darwin wouldn't write.
 */
export function readMergedReport(text: string): (Omit<Report, "errors"> & { errors: string[] }) | undefined {
  const lines = bareLines(text);
  const isChecksum = (line: string): boolean => line.startsWith("<!--") && readMarker(line)?.source === "harvest";
  if (lines.filter(isChecksum).length < 2) return undefined;
  const frame = ["", NONE, ...SCORES_HEAD, ...SECTIONS.map((title) => `## ${title}`)];
  const left = new Set(lines.filter((line) => !frame.includes(line) && !isChecksum(line)));
  /** The first line for each value of the pattern's group. */
  const take = (pattern: RegExp): Map<string, string> => {
    const found = new Map<string, string>();
    for (const line of left) {
      const key = pattern.exec(line)?.[1];
      if (key !== undefined && left.delete(line) && !found.has(key)) found.set(key, line);
    }
    return found;
  };
  const [day] = take(/^# Harvest of (\S+)$/).keys();
  const [since] = [...take(/^Each skill's latest scoring run, and what was logged since (\S+)\.$/).keys()].sort();
  const digest = [
    ...take(/^- (Corrected mistakes): .*$/).values(),
    ...take(/^- (?:Came back|Stopped): .* `([cr]-\w+)`$/).values(),
    ...take(/^- Waiting: (.*) \S+$/).values(),
  ];
  const scores = [...take(/^\| ([^|]+) \| (?:–|[\d.]+%) \| \d+ \|.*\|$/).values()];
  const rules = [...take(/^- (?:Held for approval: |.*×\) )`(r-\w+)`(?:\. It .*\.)?$/).values()];
  const errors = [...take(/^- .* `(c-\w+)`$/).keys()];
  take(/^ {2}- (Error|Fix\/Rule): /);
  return day && since && left.size === 0 ? { day, since, digest, scores, rules, errors } : undefined;
}

/** Ends a report with a comment that shows whether anyone has changed it. */
export function withChecksum(lines: readonly string[], source: string): string[] {
  return [...lines, writeMarker({ source, sum: checksum(lines) })];
}

/** Whether a report is as Darwin wrote it, and so may be replaced. */
export function isUntouched(report: string): boolean {
  const lines = bareLines(report);
  const last = lines.pop() ?? "";
  return last.replace(MARKER, "") === "" && readMarker(last)?.sum === checksum(lines);
}

function checksum(lines: readonly string[]): string {
  return sha256(lines.join("\n")).slice(0, 12);
}

import { z } from "zod";
import { addDays, dayOf } from "#core/base";
import { arrowOf, type Evidence, isRegression, MONTH, measure, rounded, shown } from "#core/fitness";
import { isUntouched, REPORT_PATH, withChecksum } from "#core/formats";
import { writeMarker } from "#core/formats/log";
import { Action, CHECK_DAYS, Finding, type Reading } from "#core/records";
import type { Team } from "#core/teams";
import { appendBlock, bareLines, type Splice, spliceLines, tableHead, tableRow } from "#core/text";
import { type Change, checkForNews, rewrite, type Workspace } from "#core/workspace";
import { Flag, flagsOf } from "./attention.js";
import { ActionStatus, statusOf, upcomingChecks } from "./checks.js";
import { Criterion, criteriaOf } from "./criteria.js";
import { REFERENCE_EFFECT, RubricResult, rubricResults } from "./rubrics.js";

/** An action is listed until a month after its last check. */
const LISTED_DAYS = Math.max(...CHECK_DAYS) + MONTH;

export const ActionReport = Action.pick({ id: true, title: true, why: true, agent: true, checks: true }).extend({
  kind: z.string(),
  trial: z.string().nullable().describe("For a promotion."),
  date: z.string(),
  upcoming: z
    .array(z.object({ day: z.int(), on: z.string() }))
    .describe("The checks still to be made, and their dates."),
  status: ActionStatus,
  evidence: z.string(),
  justification: Finding.nullable().describe("What the judge made of `why`. It decides nothing."),
});
export type ActionReport = z.infer<typeof ActionReport>;

export const Summary = z.object({
  previousEfs: z.int().nullable(),
  efs: z.int().nullable(),
  arrow: z.enum(["↑", "↓", "→"]).describe("On what both readings measured."),
  regressions: z.int().describe("In the last 30 days."),
  actions: z.array(ActionReport).describe("Newest first."),
  criteria: z.array(Criterion),
  rubrics: z.array(RubricResult),
  flags: z.array(Flag),
});
export type Summary = z.infer<typeof Summary>;

const STATUS_WORDS: Readonly<Record<ActionStatus, string>> = {
  "awaiting-approval": "⏳ Awaiting approval",
  pending: "⏳ Pending",
  verified: "✅ Verified",
  "not-verified": "❌ Not verified",
  regressed: "❌ Regressed",
  "rolled-back": "❌ Rolled back",
  recorded: "– Recorded",
  ended: "– Ended",
};
const FINDING_WORDS = { passed: "✅ Met", failed: "❌ Not met", pending: "⏳ Pending" } as const;

export function reportAction(action: Action, timeZone: string): ActionReport {
  const date = dayOf(action.liveAt ?? action.createdAt, timeZone);
  return ActionReport.parse({
    ...action,
    kind: action.detail.kind,
    trial: "trial" in action.detail ? action.detail.trial : null,
    date,
    upcoming: upcomingChecks(action, timeZone),
    ...statusOf(action, timeZone),
  });
}

export async function summarise(evidence: Evidence, history: readonly Reading[]): Promise<Summary> {
  const { actions, workspace, now } = evidence;
  const [previous, latest] = [history.at(-2), history.at(-1)];
  const whole = (reading: Reading | undefined): number | null =>
    typeof reading?.efs === "number" ? Math.round(reading.efs) : null;
  const isListed = ({ state, liveAt, endedAt }: Action): boolean =>
    state === "waiting" || state === "announced" || (liveAt ?? endedAt ?? now) > addDays(now, -LISTED_DAYS);
  return {
    previousEfs: whole(previous),
    efs: whole(latest),
    arrow: arrowOf(latest?.change?.efs ?? 0),
    regressions: history.filter(({ at, change }) => at > addDays(now, -MONTH) && isRegression(change?.efs ?? null))
      .length,
    actions: actions
      .filter(isListed)
      .map((action) => reportAction(action, workspace.timeZone))
      .reverse(),
    criteria: latest || actions.length > 0 ? criteriaOf(evidence, measure(evidence)) : [],
    rubrics: await rubricResults(evidence),
    flags: flagsOf(evidence, history),
  };
}

export function describeRubric({ passed, total, effect }: RubricResult): string {
  const results = `${passed} passed, ${total - passed} failed.`;
  if (effect === null) return results;
  const standing = effect >= REFERENCE_EFFECT ? "reaches" : "is short of";
  return `${results} Task success moved by ${effect > 0 ? "+" : ""}${rounded(effect)} points with it, which ${standing} the reference effect of ${REFERENCE_EFFECT}.`;
}

/** The Verification Summary of DARWIN_REPORT.md. */
function summaryLines({ previousEfs, efs, arrow, regressions, actions, criteria, rubrics }: Summary): string[] {
  const count = (...statuses: ActionStatus[]): number =>
    actions.filter(({ status }) => statuses.includes(status)).length;
  const rows = [
    ...actions.map(({ title, date, status, evidence, justification }) => [
      title,
      date,
      STATUS_WORDS[status],
      justification?.status === "failed"
        ? `${evidence.replace(/\.?$/, ".")} The judge finds its reasons weak.`
        : evidence,
    ]),
    ...rubrics.map((each) => [
      `Rubric ${each.rubric}: ${each.agent}`,
      each.since.slice(0, 10),
      each.passed === each.total ? "✅ Pass" : each.passed === 0 ? "❌ Fail" : "– Mixed",
      describeRubric(each),
    ]),
  ];
  return [
    "### Verification Summary",
    "",
    `**Previous EFS**: ${shown(previousEfs)} → **Current EFS**: ${shown(efs)} (${arrow})`,
    `**Actions verified**: ${count("verified")} of ${actions.length - count("recorded")}`,
    `**Regressions detected**: ${regressions}`,
    `**Rollbacks required**: ${count("regressed", "rolled-back")}`,
    "",
    ...(rows.length > 0 ? [...tableHead(["Action", "Date", "Status", "Evidence"]), ...rows.map(tableRow), ""] : []),
    ...tableHead(["Criterion", "Status", "Evidence"]),
    ...criteria.map(({ name, status, evidence }) => tableRow([name, FINDING_WORDS[status], evidence])),
  ];
}

const [START, END] = [writeMarker({ id: "verification" }), writeMarker({ id: "verification-end" })];
const SUMMARY_LINE = /^(?:$|\||### Verification Summary$|\*\*[A-Z][\w ]+\*\*: [\d–]|<!-- darwin v\d+ source=summary )/;

/** Puts the summary into DARWIN_REPORT.md in place of those that are there, and leaves the rest of the file alone. */
function withSummary(report: string, summary: readonly string[]): string {
  const lines = [START, ...withChecksum(["", ...summary, ""], "summary"), END];
  const [first, ...others] = summariesIn(bareLines(report));
  if (first) return spliceLines(report, [{ ...first, lines }, ...others.map((each) => ({ ...each, lines: [] }))]);
  return appendBlock(report, [...(report.trim() ? [] : ["# Darwin report", ""]), ...lines]);
}

/** Whether the report has one summary, as Darwin wrote it. */
function hasWholeSummary(report: string): boolean {
  const [only, ...others] = summariesIn(bareLines(report));
  return only !== undefined && others.length === 0 && isUntouched(only.lines.slice(1, -1).join("\n"));
}

/** A merge in git can leave two, and the second without its opening lines. */
function summariesIn(lines: readonly string[]): Splice[] {
  const found: Splice[] = [];
  for (const [last, line] of lines.entries()) {
    if (line !== END) continue;
    const from = found.at(-1)?.end ?? 0;
    let start = lines.lastIndexOf(START, last);
    if (start < 0) continue;
    if (start < from) start = lines.findLastIndex((each, index) => index < last && !SUMMARY_LINE.test(each)) + 1;
    found.push({ start, end: last + 1, lines: lines.slice(start, last + 1) });
  }
  return found;
}

export async function writeSummary({ records }: Team, workspace: Workspace, summary: Summary): Promise<Change> {
  const lines = summaryLines(summary);
  const { isNews, writes } = await checkForNews(records, "summary", lines.join("\n"));
  const edit = (report: string): string => (!isNews && hasWholeSummary(report) ? report : withSummary(report, lines));
  return { files: await rewrite(workspace, REPORT_PATH, edit), records: writes };
}

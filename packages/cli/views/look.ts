import type { History, Inspection, SkillStatus, Status } from "#core/jobs/report";
import { oneLine, plural, shorten } from "#core/text";
import type { Backup, RestoreResult } from "#core/workspace";
import type { View } from "../screen/terminal.js";
import { promptStatusLines } from "./applications.js";
import { guardLines } from "./guards.js";
import { columns, indent, paragraphs, prose, when } from "./layout.js";
import { unmatchedLines, withoutRuleLines } from "./memory.js";
import { secondLookLines } from "./second-look.js";
import { paintVerdict } from "./trial.js";

const OFFERS_SHOWN = 5;

export const statusView: View<Status> = (
  { skills, waiting, guards, unmatched, withoutRule, rules, unprocessed, halted, prompts },
  paint,
) => {
  const row = ({
    skill,
    baseline,
    score,
    standing,
    recurrences,
    promotions,
    latestTrial,
    watch,
    canary,
  }: SkillStatus): string[] => [
    skill,
    ...[baseline, score].map((each) => (each === null ? "–" : `${each}%`)),
    standing,
    recurrences > 0 ? paint("red", String(recurrences)) : promotions > 0 ? "0" : "–",
    latestTrial ? `${paintVerdict(canary ? "in a canary" : latestTrial.verdict, paint)} ${latestTrial.id}` : "–",
    watch?.awaitsMerge
      ? "starts when it is merged"
      : watch
        ? `${watch.errors} of ${watch.limit} errors, until ${watch.until.slice(0, 10)}`
        : "–",
  ];
  const head = ["Skill", "Baseline", "In use", "Standing", "Came back", "Latest trial", "Watch"].map((title) =>
    paint("bold", title),
  );
  const unshown = waiting.filter(({ kind }) => kind === "guard offer").slice(OFFERS_SHOWN);
  const queue = `${plural(unprocessed.corrections, "correction")} and ${plural(unprocessed.outputs, "output")}`;
  return paragraphs(
    halted ? [paint("yellow", halted)] : [],
    skills.length > 0 ? columns([head, ...skills.map(row)]) : ["There are no skills here."],
    skills.flatMap(({ skill, feedback }) =>
      feedback
        ? `${skill} was rated in ${plural(feedback.sessions, "session")}, with a mean of ${feedback.mean}.${feedback.unread > 0 ? ` Low scores that are still to be read: ${feedback.unread}.` : ""}`
        : [],
    ),
    [...new Set(skills.flatMap(({ feedback }) => (feedback?.problem ? paint("yellow", feedback.problem) : [])))],
    skills.flatMap(({ problem }) => (problem ? [paint("red", problem)] : [])),
    skills.flatMap(({ skill, secondLooks }) =>
      secondLooks.flatMap((each) => secondLookLines({ ...each, skill }, paint)),
    ),
    skills.flatMap(({ skill, canary }) => (canary ? prose(`${skill}: ${canary.reason}`) : [])),
    skills.flatMap(({ skill, traces }) =>
      traces > 0 ? [`${skill}: ${plural(traces, "trace")} from applications.`] : [],
    ),
    guardLines(guards, paint),
    waiting.length > 0
      ? [
          paint("bold", "Waiting for you"),
          ...indent(
            waiting
              .filter((each) => !unshown.includes(each))
              .flatMap(({ id, skill, kind, reason }) => [
                `${id}  ${kind}, ${skill ?? "all agents"}`,
                ...indent(prose(reason)),
                ...(kind === "withdrawn rule" || kind === "missing rule"
                  ? indent([
                      `"darwin approve ${id} --skill ${skill}" retries it there, and "darwin reject" likewise drops it.`,
                    ])
                  : []),
                ...(kind === "guard offer" ? indent([`"darwin approve ${id}" turns it on.`]) : []),
              ]),
          ),
          ...indent(
            unshown.length > 0 ? [`${plural(unshown.length, "more guard offer")}: "darwin guard" lists them.`] : [],
          ),
        ]
      : [],
    promptStatusLines(prompts, paint),
    withoutRuleLines(withoutRule, paint),
    unmatchedLines(unmatched, paint),
    [
      `${plural(rules, "active rule")}.${unprocessed.corrections + unprocessed.outputs > 0 ? ` ${queue} wait for "darwin run".` : ""}`,
    ],
  );
};

export const historyView: View<History> = ({ trials, rollbacks }, paint) => {
  const rows = [
    ...trials.flatMap(({ id, skill, secondLook: look }) =>
      look && look.outcome !== "waiting"
        ? {
            at: look.at,
            id,
            skill,
            verdict: look.outcome === "put-back" ? "put back" : "stays out",
            reason: look.reason,
          }
        : [],
    ),
    ...rollbacks.map(({ at, trial, skill, reason }) => ({
      at,
      id: trial ?? "",
      skill: skill ?? "",
      verdict: "reverted",
      reason,
    })),
    ...trials.map(({ promotedAt, createdAt, id, skill, verdict, reason }) => ({
      at: promotedAt ?? createdAt,
      id,
      skill,
      verdict,
      reason,
    })),
  ].sort((a, b) => b.at.localeCompare(a.at));
  if (rows.length === 0) return ['Nothing has been tried yet. "darwin run" starts the loop.'];
  return columns(
    rows.map(({ at, id, skill, verdict, reason }) => [
      when(at),
      id,
      skill,
      paintVerdict(verdict, paint),
      shorten(oneLine(reason), 100),
    ]),
  );
};

export const inspectView: View<Inspection> = ({ kind, entries, warnings }, paint) =>
  paragraphs(
    [paint("bold", `${kind}: ${plural(entries.length, "entry", "entries")}`)],
    ...(kind === "trace" ? [stepsView(entries, paint)] : entries.map((entry) => entryView(entry, paint))),
    warnings.map((warning) => paint("yellow", warning)),
  );

const entryView: View<Record<string, unknown>> = (entry, paint) =>
  columns(
    Object.entries(entry)
      .filter(([, value]) => value !== null && String(value) !== "")
      .map(([name, value]) => [paint("dim", name), oneLine(Array.isArray(value) ? value.join("; ") : String(value))]),
  );

/** One line a step, with the person's words standing out. */
const stepsView: View<Inspection["entries"]> = (steps, paint) =>
  steps.map(({ type, text }) => {
    const [label, words] = [String(type).padEnd("assistant".length), oneLine(String(text))];
    return type === "user"
      ? paint("bold", `${label}  ${shorten(words, 400)}`)
      : `${paint("dim", label)}  ${shorten(words, 100)}`;
  });

export const backupsView: View<{ backups: Backup[] }> = ({ backups }) =>
  backups.length === 0
    ? ["There are no backups yet."]
    : columns(backups.map(({ id, at, files, reason }) => [id, when(at), plural(files, "file"), reason]));

export const restoreView: View<RestoreResult> = ({ backup, undo, restored, removed, skipped }) => [
  ...restored.map((path) => `Restored ${path}`),
  ...removed.map((path) => `Removed ${path}`),
  ...skipped.map(
    (path) =>
      `Left ${path} alone: it is an identity file. "darwin restore ${backup} --to DIR" gives you the backup's copy.`,
  ),
  restored.length + removed.length === 0
    ? `Nothing to restore from ${backup}.`
    : `"darwin restore ${undo}" undoes this.`,
];

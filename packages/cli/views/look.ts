import type { History, Inspection } from "#core/jobs/report";
import { oneLine, plural, shorten } from "#core/text";
import type { Backup, RestoreResult } from "#core/workspace";
import type { View } from "../screen/terminal.js";
import { columns, paragraphs, when } from "./layout.js";
import { paintVerdict } from "./trial.js";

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

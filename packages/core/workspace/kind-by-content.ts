import { readActivity, readFitnessTrend } from "#core/formats";
import { isErrorLabel, isFixLabel, type LogEntry, readEntries } from "#core/formats/log";
import { readSkillFile } from "#core/text";

/** The kind of a Markdown file whose name says nothing, where its content is clear. */
export function kindByContent(text: string): string | undefined {
  if (text.includes("\0")) return undefined;
  const { name, description } = readSkillFile(text);
  if (name !== null && description !== null) return "skill";
  if (readFitnessTrend(text).entries.length > 0) return "ecosystem";
  const { entries } = readEntries(text, "journal", (entry) => entry);
  const most = (holds: (entry: LogEntry) => boolean): boolean => entries.filter(holds).length * 2 > entries.length;
  const rows = readActivity(text).entries.filter(({ date, agents, outcome }) => date && agents.length > 0 && outcome);
  if (rows.length > 0 && !most(({ hasHeading }) => hasHeading)) return "activity";
  const title = entries[0]?.logTitle ?? "";
  if (most(({ isProtocol, id }) => isProtocol || /^ERR/.test(id ?? ""))) return "errors";
  if (most(({ id }) => /^LRN/.test(id ?? "")) || /\blearnings\b/i.test(title)) return "learnings";
  if (
    /\bjournal\b/i.test(title) ||
    most(
      ({ fields }) =>
        fields.some(({ role }) => role === "lesson") &&
        fields.some(({ role }) => role === "action" || role === "prevention"),
    )
  )
    return "journal";
  if (
    most(({ fields }) => fields.some(isErrorLabel) && fields.some(isFixLabel)) ||
    /\b(?:errors|lessons|mistakes|corrections)\b/i.test(title)
  )
    return "errors";
  return most(({ date, hasHeading }) => date !== null && hasHeading) ? "journal" : undefined;
}

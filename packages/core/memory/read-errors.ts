import { dayOf } from "../calendar.js";
import { describeProblems } from "../errors.js";
import type { Team } from "../teams/team.js";
import { gist, shorten, similarity } from "../text/wording.js";
import { type LoggedError, readErrorsLog } from "../workspace/formats/errors-log.js";
import type { Workspace } from "../workspace/workspace.js";
import { type Content, contentKey, corrections, correctionsByContent, MAX_CORRECTION_LENGTH } from "./correction.js";
import { recordCorrection, reviseCorrection } from "./record.js";

/** An entry that replaced one this much like it is the same entry, edited. */
const SAME_ENTRY = 0.85;

interface Entry extends Pick<LoggedError, "line" | "marker" | "incident"> {
  path: string;
  key: string;
  content: Content;
}

/** Records the entries that people and agents added to the error logs between two snapshots. */
export async function readErrors(team: Team, before: Workspace, after: Workspace): Promise<void> {
  const changed = (from: Workspace, to: Workspace): string[] =>
    from.pathsOf("errors").filter((path) => from.files.get(path) !== to.files.get(path));
  const [old, current] = [
    await entriesIn(before, changed(before, after)),
    await entriesIn(after, changed(after, before), team),
  ];
  const [oldKeys, currentKeys] = [new Set(old.map(({ key }) => key)), new Set(current.map(({ key }) => key))];
  const gone = new Set(old.filter(({ key }) => !currentKeys.has(key)));
  const added = current.filter(({ key }) => !oldKeys.has(key));
  for (const [index, entry] of added.entries()) {
    team.progress.update("Reading corrections", index + 1, added.length);
    const { skill } = entry.content;
    if (skill !== null && after.skills.length > 0 && !after.findSkill(skill)) {
      team.progress.warn(
        describeProblems(entry.path, [{ line: entry.line, message: after.describeUnknownSkill(skill) }]),
      );
    }
    const likeness = ({ content }: Entry): number =>
      similarity(`${content.error} ${content.fix}`, `${entry.content.error} ${entry.content.fix}`);
    const [replaced] = [...gone]
      .filter((earlier) => isEditOf(earlier, entry))
      .sort((a, b) => likeness(b) - likeness(a));
    if (replaced) gone.delete(replaced);
    const known =
      (await correctionsByContent.get(team.records, entry.key)) ??
      (replaced && (await correctionsByContent.get(team.records, replaced.key)));
    if (known) await reviseCorrection(team, after, known.value, entry.content);
    else await recordEntry(team, after, entry);
  }
}

async function entriesIn(workspace: Workspace, paths: readonly string[], warn?: Team): Promise<Entry[]> {
  const found: Entry[][] = [];
  for (const path of paths) {
    const { entries, warnings } = readErrorsLog(await workspace.text(path));
    if (warnings.length > 0) warn?.progress.warn(describeProblems(path, warnings));
    found.push(
      entries.map(({ line, marker, incident, date, ...texts }) => {
        const fit = (text: string | null, length = 200): string | null => text && shorten(text, length);
        const content = {
          date,
          title: fit(texts.title),
          agent: fit(texts.agent),
          skill: texts.skill && (workspace.findSkill(texts.skill)?.name ?? fit(texts.skill)),
          error: fit(texts.error, MAX_CORRECTION_LENGTH),
          fix: fit(texts.fix, MAX_CORRECTION_LENGTH),
        };
        return { path, line, marker, incident, content, key: contentKey(content) };
      }),
    );
  }
  return found.flat();
}

/** Whether an entry that has just appeared is one that has just gone, edited. */
function isEditOf(earlier: Entry, later: Entry): boolean {
  if (earlier.marker?.id !== undefined && earlier.marker.id === later.marker?.id) return true;
  const [a, b] = [earlier.content, later.content];
  const same = (field: keyof Content): boolean => gist(a[field] ?? "") === gist(b[field] ?? "");
  if (a.date !== b.date && a.date !== null) return same("title") && same("error") && same("fix");
  if (same("title") && (a.error === null || (a.fix !== null && same("fix")))) return true;
  return similarity(a.error ?? a.title ?? "", b.error ?? b.title ?? "") >= SAME_ENTRY;
}

async function recordEntry(
  team: Team,
  workspace: Workspace,
  { path, key, content, marker, incident }: Entry,
): Promise<void> {
  // Agents copy the entry above, marker and all, so a marker that is already taken says nothing about this entry.
  const claimed = /^c-[0-9a-f]{12}$/.exec(marker?.id ?? "")?.[0];
  const holder = claimed === undefined ? undefined : await corrections.get(team.records, claimed);
  if (holder?.value.source === "scoring" && holder.value.error === content.error) return;
  const own = claimed !== undefined && holder === undefined ? marker : null;
  const time = Date.parse(own?.at ?? "");
  const at = Number.isNaN(time) ? null : new Date(time).toISOString();
  await recordCorrection(team, workspace, {
    ...content,
    id: own?.id ?? key,
    source: own?.source === "scoring" ? "scoring" : incident ? "incident" : "person",
    at: at !== null && dayOf(at, workspace.timeZone) === content.date ? at : null,
    foundIn: path,
  });
}

import { describeProblems } from "../errors.js";
import { retryOnConflict } from "../store/table.js";
import type { Team } from "../teams/team.js";
import { type Learning, readLearnings } from "../workspace/formats/learnings.js";
import type { Workspace } from "../workspace/workspace.js";
import { isActive, type Rule, rules, stateFor, withState } from "./rule.js";
import { fromRuleLine } from "./rule-line.js";

/**
 * Takes over what was done to Darwin's lines in LEARNINGS.md between two snapshots. When the files were
 * `swapped`, as by a change of git branch, a missing rule wasn't deleted.
 */
export async function readRules(team: Team, before: Workspace, after: Workspace, swapped: boolean): Promise<void> {
  const paths = [...before.pathsOf("learnings"), ...after.pathsOf("learnings")];
  if (paths.every((path) => before.files.get(path) === after.files.get(path))) return;
  const [old, current] = [await markedLines(before), await markedLines(after, team)];
  for (const [id, line] of current) {
    const earlier = old.get(id);
    const read = fromRuleLine(line, team.clock.now());
    const unchanged =
      earlier &&
      JSON.stringify([earlier.text, earlier.skills, earlier.marker]) ===
        JSON.stringify([line.text, line.skills, line.marker]);
    if (read && !unchanged) await update(team, id, (rule) => withTags(rule ? merge(rule, read) : read, line, earlier));
  }
  if (swapped) return;
  for (const [id, { path, text }] of old) {
    if (current.has(id) || !after.files.has(path) || text === "") continue;
    await update(team, id, (rule) => rule && (isActive(rule) ? { ...rule, status: "deleted" } : rule));
  }
}

async function markedLines(workspace: Workspace, warn?: Team): Promise<Map<string, Learning & { path: string }>> {
  const lines = new Map<string, Learning & { path: string }>();
  for (const path of workspace.pathsOf("learnings")) {
    const { entries, warnings } = readLearnings(await workspace.text(path));
    if (warnings.length > 0) warn?.progress.warn(describeProblems(path, warnings));
    for (const entry of entries) {
      const id = entry.marker?.id;
      if (id !== undefined && !lines.has(id)) lines.set(id, { ...entry, path });
    }
  }
  return lines;
}

/** The line's words win. Its states count only where this store has settled nothing, as after a teammate's sweep. */
function merge(stored: Rule, read: Rule): Rule {
  const unsettled = read.skills.filter(({ name }) => (stateFor(stored, name) ?? "pending") === "pending");
  const merged = unsettled.reduce((rule, { name, state }) => withState(rule, name, state), stored);
  return {
    ...merged,
    text: read.text || stored.text,
    status: stored.status === "deleted" && read.text ? "active" : stored.status,
  };
}

/** A tag that a person added aims the rule at that skill too, and one that they took off lets the skill go. */
function withTags(rule: Rule, line: Learning, earlier: Learning | undefined): Rule {
  const dropped = line.text === "" ? [] : (earlier?.skills.filter((name) => !line.skills.includes(name)) ?? []);
  const kept = { ...rule, skills: rule.skills.filter(({ name }) => !dropped.includes(name)) };
  return line.skills.reduce((next, name) => (stateFor(next, name) ? next : withState(next, name, "pending")), kept);
}

function update(team: Team, id: string, change: (rule: Rule | undefined) => Rule | undefined): Promise<void> {
  return retryOnConflict(async () => {
    const row = await rules.get(team.records, id);
    const rule = change(row?.value);
    if (rule) await team.records.transact([rules.put(id, rule, row)]);
  });
}

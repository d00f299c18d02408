import { describeProblems } from "../errors.js";
import { retryOnConflict } from "../store/table.js";
import type { Team } from "../teams/team.js";
import { type Learning, linesById, readLearnings } from "../workspace/formats/learnings.js";
import { isStandingName } from "../workspace/layout.js";
import type { Workspace } from "../workspace/workspace.js";
import { allRules, isActive, type Rule, ruleId, rules, stateFor, withState } from "./rule.js";
import { fromRuleLine } from "./rule-line.js";
import { withRevision } from "./rule-revision.js";
import { riskTestFor } from "./rule-risks.js";

/**
 * Takes over what was done to Darwin's lines in LEARNINGS.md between two snapshots. When the files were
 * `swapped`, as by a change of git branch, a missing rule wasn't deleted.
 */
export async function readRules(team: Team, before: Workspace, after: Workspace, swapped: boolean): Promise<void> {
  const paths = [...before.pathsOf("learnings"), ...after.pathsOf("learnings")];
  if (paths.every((path) => before.files.get(path) === after.files.get(path))) return;
  const stored = new Map((await allRules(team.records)).map(({ id, text }) => [id, text]));
  const old = linesById(await linesIn(before), (id) => stored.get(id));
  const current = linesById(await linesIn(after, team), (id) => stored.get(id));
  const risksOf = await riskTestFor(after);
  for (const [id, line] of current) {
    const earlier = old.get(id);
    const read = fromRuleLine(line, team.clock.now());
    const unchanged =
      earlier &&
      JSON.stringify([earlier.text, earlier.skills, earlier.agent, earlier.obsolete, earlier.marker]) ===
        JSON.stringify([line.text, line.skills, line.agent, line.obsolete, line.marker]);
    if (!read || unchanged) continue;
    await update(team, id, (rule) => {
      const next = withTags(rule ? merge(rule, read) : read, line, earlier);
      if (next.text === rule?.text) return next;
      // The line stays, as it is a person's file, but Darwin spreads risky words only with approval.
      const risks = risksOf(next.text, next.skills[0]?.name ?? null);
      return { ...next, risks, isUnapproved: risks.length > 0 && line.marker?.approved !== ruleId(next.text) };
    });
  }
  if (swapped) return;
  for (const [id, { path, text }] of old) {
    if (current.has(id) || !after.files.has(path) || text === "") continue;
    await update(team, id, (rule) => rule && (isActive(rule) ? { ...rule, status: "deleted" } : rule));
    team.progress.warn(
      `The rule "${text}" is gone from ${path}, so it counts as deleted. "darwin approve ${id}" brings it back.`,
    );
  }
}

async function linesIn(workspace: Workspace, warn?: Team): Promise<(Learning & { path: string })[]> {
  const lines = [];
  for (const path of workspace.pathsOf("learnings")) {
    const { entries, warnings } = readLearnings(await workspace.text(path));
    if (warnings.length > 0) warn?.progress.warn(describeProblems(path, warnings));
    lines.push(
      entries.map((entry) => ({ ...entry, skills: entry.skills.filter((name) => !isStandingName(name)), path })),
    );
  }
  return lines.flat();
}

/** The line's words win. Its states count only where this store has settled nothing, as after a teammate's sweep. */
function merge(stored: Rule, read: Rule): Rule {
  const unsettled = read.skills.filter(({ name }) => (stateFor(stored, name) ?? "pending") === "pending");
  const merged = unsettled.reduce((rule, { name, state }) => withState(rule, name, state), stored);
  return {
    ...merged,
    text: read.text || stored.text,
    agent: read.text ? read.agent : stored.agent,
    keptWith: [...new Set([...stored.keptWith, ...read.keptWith])],
    wordings: [...new Set([...stored.wordings, ...read.wordings])],
    status: read.status === "deleted" || (stored.status === "deleted" && read.text) ? read.status : stored.status,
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
    if (rule) await team.records.transact(withRevision([rules.put(id, rule, row)]));
  });
}

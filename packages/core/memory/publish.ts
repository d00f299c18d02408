import { MAX_TRANSACTION_WRITES } from "../store/limits.js";
import { retryOnConflict } from "../store/table.js";
import type { Team } from "../teams/team.js";
import { type Change, commit, type FileChange, rewrite } from "../workspace/commit.js";
import { appendErrors } from "../workspace/formats/errors-log.js";
import { writeLearnings } from "../workspace/formats/learnings.js";
import type { Workspace } from "../workspace/workspace.js";
import { settleConflicts } from "./conflicts.js";
import { asLogged, corrections, toLog } from "./correction.js";
import { allRules, type Rule, rules } from "./rule.js";
import { toRuleLine } from "./rule-line.js";
import { withRevision } from "./rule-revision.js";

const ENTRIES_PER_COMMIT = 90;

/** Writes recorded corrections to ERRORS.md, each exactly once. */
export async function publishCorrections(team: Team): Promise<void> {
  for (let more = true; more; more &&= !team.signal.aborted) {
    await commit(team, async (workspace) => {
      // Broken settings may name another log, so the entries wait until they are mended.
      const queued = workspace.settingsError ? [] : await toLog.list(team.records, { limit: ENTRIES_PER_COMMIT });
      more = queued.length === ENTRIES_PER_COMMIT;
      if (queued.length === 0) return {};
      const entries = (await corrections.follow(team.records, queued)).map((correction) => ({
        ...asLogged(correction),
        marker: { id: correction.id, source: correction.source, at: correction.at ?? "", for: correction.requestKey },
      }));
      const append = (text: string): string => {
        const missing = entries.filter(({ id }) => !text.includes(` id=${id} `));
        return missing.length === 0 ? text : appendErrors(text, missing);
      };
      return {
        files: await rewrite(workspace, workspace.logPath("errors"), append),
        records: queued.map((row) => toLog.delete(row)),
      };
    });
  }
}

/** Settles which of the rules that conflict apply, and brings Darwin's lines in LEARNINGS.md in step with the rules. */
export async function publishRules(team: Team): Promise<void> {
  await retryOnConflict(async () => {
    if (settleConflicts(await allRules(team.records)).length === 0) return;
    const rows = new Map((await rules.list(team.records)).map((row) => [row.id, row]));
    const changed = settleConflicts([...rows.values()].map(({ value }) => value));
    const writes = changed.map((rule) => rules.put(rule.id, rule, rows.get(rule.id)));
    while (writes.length > 0) await team.records.transact(withRevision(writes.splice(0, MAX_TRANSACTION_WRITES - 1)));
  });
  await commitAndPublish(team, async () => ({}));
}

/** For a change that may withdraw a rule. LEARNINGS.md moves with it, so no crash leaves agents reading that rule. */
export function commitAndPublish(team: Team, plan: (workspace: Workspace) => Promise<Change>): Promise<void> {
  return commit(team, async (workspace) => {
    const { files = [], records = [] } = await plan(workspace);
    if (workspace.settingsError) return { files, records };
    const current = [...(await allRules(team.records)), ...rules.writtenBy(records)];
    return { files: [...files, ...(await learningsFor(workspace, current))], records };
  });
}

/** Of two rules with one id, the later counts. */
async function learningsFor(workspace: Workspace, current: readonly Rule[]): Promise<FileChange[]> {
  const lines = new Map(current.map((rule) => [rule.id, toRuleLine(rule)]));
  const main = workspace.logPath("learnings");
  const files = [];
  for (const path of workspace.pathsOf("learnings").filter((other) => other !== main)) {
    const text = await workspace.text(path);
    files.push(...(await rewrite(workspace, path, () => writeLearnings(text, lines, false))));
    for (const [, id = ""] of text.matchAll(/ id=(r-\w+) /g)) lines.set(id, null);
  }
  return [...files, ...(await rewrite(workspace, main, (text) => writeLearnings(text, lines, true)))];
}

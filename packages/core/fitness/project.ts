import { z } from "zod";
import type { Records } from "#core/base";
import { Phase } from "#core/formats";
import { ONLY, type Row, retryOnConflict, Table } from "#core/store";
import type { Team } from "#core/teams";
import type { Workspace } from "#core/workspace";
import { detectPhase } from "./phase.js";
import { ProjectSignals } from "./project-signals.js";
import { latestOf } from "./windows.js";

/** What is known of the project beyond the workspace's files. */
const Project = z.object({
  signals: ProjectSignals.nullable().default(null),
  /** The phase that was on top on the last day before that of the signals. */
  earlierTop: Phase.nullable().default(null),
  /** When Darwin first saw each skill and journal as it is. `isEdit` says that it had seen another version. */
  seen: z.record(z.string(), z.object({ hash: z.string(), at: z.string(), isEdit: z.boolean() })).default({}),
});
export type Project = z.infer<typeof Project>;

const projects = new Table("project", Project);
const HASH_LENGTH = 12;

export async function getProject(records: Records): Promise<{ project: Project; row: Row<Project> | undefined }> {
  const row = await projects.get(records, ONLY);
  return { project: row?.value ?? Project.parse({}), row };
}

/** The files whose age counts toward an agent's relevance. */
export function agentFiles(workspace: Workspace): string[] {
  return [...workspace.skills.map(({ path }) => path), ...workspace.pathsOf("journal")];
}

/** Older signals never replace newer ones. */
export function storeSignals({ records, clock }: Team, given: ProjectSignals): Promise<void> {
  const gatheredAt = new Date(Math.min(Date.parse(given.gatheredAt), Date.parse(clock.now()))).toISOString();
  return change(records, ({ signals, earlierTop, seen }) => {
    if (signals && signals.gatheredAt > gatheredAt) return undefined;
    const isNewDay = signals !== null && signals.gatheredAt.slice(0, 10) !== gatheredAt.slice(0, 10);
    return { seen, signals: { ...given, gatheredAt }, earlierTop: isNewDay ? detectPhase(signals).top : earlierTop };
  });
}

export function noteVersions({ records, clock }: Team, workspace: Workspace): Promise<void> {
  return change(records, (project) => {
    const seen = agentFiles(workspace).map((path) => {
      const [hash, known] = [workspace.files.get(path)?.slice(0, HASH_LENGTH), project.seen[path]];
      return [path, known && known.hash === hash ? known : { hash, at: clock.now(), isEdit: known !== undefined }];
    });
    const next = { ...project, seen: Object.fromEntries(seen) };
    return JSON.stringify(next.seen) === JSON.stringify(project.seen) ? undefined : next;
  });
}

/** Null where neither git nor an edit that Darwin saw says. */
export function changedAt({ signals, seen }: Project, path: string): string | null {
  const [committed, own] = [signals?.changedAt[path], seen[path]];
  return latestOf([committed && new Date(committed).toISOString(), own?.isEdit && own.at]);
}

function change(records: Records, next: (project: Project) => Project | undefined): Promise<void> {
  return retryOnConflict(async () => {
    const { project, row } = await getProject(records);
    const changed = next(project);
    if (changed) await records.transact([projects.put(ONLY, changed, row)]);
  });
}

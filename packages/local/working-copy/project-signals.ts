import { addDays, wholeDaysFrom } from "#core/base";
import { type DailyWork, type ProjectSignals, SIGNAL_DAYS } from "#core/fitness";
import {
  type Commit,
  commitsSince,
  commitTimes,
  lastChanges,
  openProjectGit,
  type ProjectGit,
  refsSince,
} from "../git/project-git.js";
import { type CommitKind, kindOfCommit } from "./commit-kind.js";
import { PATH_ROLES } from "./path-roles.js";
import { describeFiles } from "./project-files.js";

const HOTFIX = /\bhot-?fix/i;
/** What a squashed pull request leaves of its merge. */
const SQUASHED = /\([#!]\d+\)$/;

/**
 * The project as it was committed up to `now`. Null outside a repository, without git, before the first commit, and
 * when git fails or takes too long: a sync goes on without signals.
 */
export async function gatherSignals(
  root: string,
  now: string,
  paths: readonly string[],
): Promise<ProjectSignals | null> {
  const gatheredAt = new Date(now).toISOString();
  try {
    const git = await openProjectGit(root, gatheredAt);
    if (git === undefined) return null;
    const [life, files] = await Promise.all([lifeOf(git), describeFiles(git)]);
    const work = await recentWork(git, life.firstCommitAt);
    return { gatheredAt, ...life, ...work, ...files, changedAt: await lastChanges(git, paths) };
  } catch (error) {
    // Only the failure of a process has a code.
    if (error instanceof Error && "code" in error) return null;
    throw error;
  }
}

async function lifeOf(git: ProjectGit) {
  const { times, isCut } = await commitTimes(git, git.now);
  // Whether it is over a year old is all that a long history has left to tell.
  const older = isCut ? (await commitTimes(git, addDays(git.now, -365), 1)).times : [];
  const oldestSeenAt = [...times.slice(-1), ...older].sort()[0] ?? null;
  return {
    firstCommitAt: isCut || git.isShallow ? null : oldestSeenAt,
    oldestSeenAt,
    lastCommitAt: times[0] ?? null,
    commitCount: times.length,
  };
}

async function recentWork(git: ProjectGit, firstCommitAt: string | null) {
  const since = addDays(git.now, -SIGNAL_DAYS);
  const [{ commits: all, knownDays }, { branches, releases }] = await Promise.all([
    commitsSince(git, since),
    refsSince(git, since),
  ]);
  const livedDays = firstCommitAt === null ? SIGNAL_DAYS : wholeDaysFrom(firstCommitAt, git.now) + 1;
  const days = Math.min(SIGNAL_DAYS, livedDays, knownDays ?? SIGNAL_DAYS);
  const byDay = <Item extends { time: string }>(items: readonly Item[], weigh: (item: Item) => number = () => 1) => {
    const counts = new Array<number>(days).fill(0);
    for (const item of items) {
      const day = wholeDaysFrom(item.time, git.now);
      if (day < days) counts[day] = (counts[day] ?? 0) + weigh(item);
    }
    return counts;
  };
  const commits = all.filter((commit) => !isMerge(commit)).map((commit) => ({ ...commit, kind: kindOfCommit(commit) }));
  const ofKind = (wanted: CommitKind) => byDay(commits.filter(({ kind }) => kind === wanted));
  const daily: DailyWork = {
    commits: byDay(commits),
    features: ofKind("features"),
    fixes: ofKind("fixes"),
    refactors: ofKind("refactors"),
    tests: ofKind("tests"),
    dependencies: ofKind("dependencies"),
    performance: ofKind("performance"),
    infrastructure: ofKind("infrastructure"),
    newFiles: byDay(
      commits,
      ({ changes }) => changes.filter(({ path, isNew }) => isNew && !PATH_ROLES.vendored.test(path)).length,
    ),
    merges: byDay(all.filter((commit) => isMerge(commit) || SQUASHED.test(commit.subject))),
    branches: byDay(branches),
    hotfixes: byDay([
      ...all.filter(({ subject }) => HOTFIX.test(subject)),
      ...branches.filter(({ name }) => HOTFIX.test(name)),
    ]),
    releases: byDay(releases),
  };
  const people = new Set(
    commits.map(({ author }) => author).filter((author) => !/\[bot\]|^(?:dependabot|renovate)/.test(author)),
  );
  return { daily, authorCount: people.size };
}

function isMerge({ changes }: Commit): boolean {
  return changes.length === 0;
}

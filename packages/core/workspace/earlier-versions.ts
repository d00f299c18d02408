import pLimit from "p-limit";
import { z } from "zod";
import { contentId, type Records } from "#core/base";
import { isLog } from "#core/formats";
import { MAX_TRANSACTION_WRITES, READS_AT_ONCE, Table } from "#core/store";
import type { Team } from "#core/teams";
import { getHead, type Manifest } from "./snapshot.js";
import type { Workspace } from "./workspace.js";

const KEPT_TURNS = 20;

const KeptAsBase = z.object({
  /** Keeps the version's blob, for a merge to start from. Logs and reports change too often for all of theirs to stay. */
  hash: z.string(),
  expires: z.boolean(),
  /** Each time that the team moved on from it, as the number of its head then. */
  left: z.array(z.number()).default([0]),
});

/** Tells a copy that is only out of date, as in a new clone, from one that a person has edited. */
const earlierVersions = new Table("earlier-version", KeptAsBase.nullable());

/** Call this before the files are replaced. `mergedIn` has the versions that are being merged into them. */
export async function rememberVersions(
  team: Team,
  workspace: Workspace,
  paths: readonly string[],
  mergedIn: Manifest = new Map(),
): Promise<void> {
  const versions = [...paths.map((path) => [path, workspace.files.get(path)] as const), ...mergedIn];
  if (versions.length === 0) return;
  const turn = (await getHead(team)).row?.version ?? 0;
  const writes = await pLimit(READS_AT_ONCE).map(versions, async ([path, hash], index) => {
    if (hash === undefined) return [];
    // What is merged in comes after what it replaces.
    const now = index < paths.length ? turn : turn + 0.5;
    const left = [...new Set([...(await turnsOf(team.records, path, hash)), now])].slice(-KEPT_TURNS);
    return earlierVersions.overwrite(contentId("v", path, hash), {
      hash,
      expires: isLog(workspace.kindOf(path)),
      left,
    });
  });
  const all = writes.flat();
  while (all.length > 0) await team.records.transact(all.splice(0, MAX_TRANSACTION_WRITES));
}

/**
 * Of a file's versions in git, newest first, those that the team has taken in. A return to an older version, as by a
 * revert, is a new edit until the team has returned to it as well.
 */
export async function sharedVersions(
  records: Records,
  path: string,
  history: readonly string[],
  teams: string | null,
): Promise<string[]> {
  const shared: string[] = [];
  let reached = Number.NEGATIVE_INFINITY;
  for (const hash of history.filter((each, index) => each !== history[index + 1]).reverse()) {
    const turns = [...(await turnsOf(records, path, hash)), ...(hash === teams ? [Number.POSITIVE_INFINITY] : [])];
    const turn =
      turns.find((each) => each > reached) ?? (shared.includes(hash) && hash !== teams ? undefined : turns[0]);
    if (turn === undefined) continue;
    shared.unshift(hash);
    reached = turn;
  }
  return shared;
}

/** Empty for a version that the team has never moved on from. */
async function turnsOf(records: Records, path: string, hash: string): Promise<number[]> {
  const row = await earlierVersions.get(records, contentId("v", path, hash));
  return row ? (row.value?.left ?? [0]) : [];
}

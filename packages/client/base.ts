import { z } from "zod";
import { getDocument, putDocument } from "#core/store/format";
import { pointers } from "#core/store/table";
import type { Team } from "#core/teams/team";
import { decode } from "#core/text/encoding";
import { lineDistance } from "#core/text/lines";
import { kindOf } from "#core/workspace/layout";
import { readText } from "#core/workspace/snapshot";
import { gitPosition } from "#local/working-copy/git";
import type { Folder } from "#local/working-copy/read-folder";
import type { Repository } from "./git.js";

const BASE = "base";
const StoredBase = z.object({
  lastSwap: z.string(),
  commit: z.string(),
  files: z.array(z.tuple([z.string(), z.string().nullable()])),
});
const bases = pointers("working-copy");

/** For each path: the version that the folder and the team last shared, or null if neither had it. Unknown if absent. */
export type Base = Map<string, string | null>;

export async function saveBase({ records, blobs }: Team, repository: Repository, base: Base): Promise<void> {
  const stored = {
    lastSwap: (await gitPosition(repository.root)).lastSwap,
    commit: await repository.head(),
    files: [...base],
  };
  await records.transact([bases.overwrite(BASE, await putDocument(blobs, stored))]);
}

/** After a checkout, a reset, a stash or a rebase, a file that differs from its base may be older, not edited. */
export async function loadBase({ records, blobs }: Team, repository: Repository, folder: Folder): Promise<Base> {
  const pointer = await bases.get(records, BASE);
  const last = pointer && (await getDocument(blobs, StoredBase, pointer.value));
  const base: Base = new Map(last?.files);
  if (!last || last.lastSwap === (await gitPosition(repository.root)).lastSwap) return base;

  async function comesFrom(path: string, own: string, shared: string): Promise<boolean> {
    const committed = await repository.versions(path, folder.settings);
    if (committed.some(({ hash }) => hash === shared) && (await repository.hasChangedSince(last?.commit ?? "", path)))
      return true;
    // Otherwise it was edited either from the base, as when a stash is popped, or from what git put there.
    const [text, head] = [await readText(blobs, own), committed[0]?.content];
    return (
      head === undefined || lineDistance(text, await readText(blobs, shared)) <= lineDistance(text, decode(head).text)
    );
  }

  for (const [path, shared] of last.files) {
    if (kindOf(path, folder.settings) === "read-only") continue;
    const own = folder.manifest.get(path) ?? null;
    if (own !== shared && !(own && shared && (await comesFrom(path, own, shared)))) base.delete(path);
  }
  return base;
}

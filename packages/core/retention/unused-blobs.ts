import pLimit from "p-limit";
import { hashesIn } from "#core/base";
import { READS_AT_ONCE, refuseNewerDocument } from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";
import type { Survey } from "./survey.js";

// A writer may find a blob already there, and store its record just after a pass has seen that nothing names it. No
// lock keeps that writer out. So a blob goes in three passes: one notes it, the next sets it aside, where it can still
// be read, and the third destroys it, or puts it back if a record has come to name it.

/** In one pass. The rest wait for the next. */
const MOST_UNUSED = 20_000;

export interface SortedBlobs {
  unused: string[];
  /** Of those that an earlier pass set aside. */
  toPutBack: string[];
  toDestroy: string[];
}

/** Changes nothing. Call it after the survey, so that the blobs of every record that was read are in the lists. */
export async function sortBlobs(team: Team, { named, documents }: Survey): Promise<SortedBlobs> {
  const { blobs } = team;
  const stored = new Set<string>();
  for (let page = await blobs.list(undefined); page.length > 0; page = await blobs.list(page.at(-1)))
    for (const hash of page) stored.add(hash);
  const aside = new Set(await blobs.listSetAside());

  const used = new Set(named);
  const readable = [...documents].filter((hash) => stored.has(hash) || aside.has(hash));
  await forEach(team, readable, async (hash) => {
    const text = Buffer.from(await blobs.get(hash)).toString();
    refuseNewerDocument(text, hash);
    for (const inner of hashesIn(text)) used.add(inner);
  });
  return {
    unused: [...stored].filter((hash) => !used.has(hash)).slice(0, MOST_UNUSED),
    toPutBack: [...aside].filter((hash) => used.has(hash) && !stored.has(hash)),
    toDestroy: [...aside].filter((hash) => !used.has(hash)),
  };
}

/** `unusedBefore` is what the last pass found. */
export async function collectBlobs(
  team: Team,
  { unused, toPutBack, toDestroy }: SortedBlobs,
  unusedBefore: ReadonlySet<string>,
): Promise<void> {
  const { blobs } = team;
  await forEach(team, toPutBack, async (hash) => blobs.put(await blobs.get(hash)));
  await forEach(team, toDestroy, (hash) => blobs.destroySetAside(hash));
  const unusedTwice = unused.filter((hash) => unusedBefore.has(hash));
  await forEach(team, unusedTwice, (hash) => blobs.setAside(hash));
}

async function forEach(team: Team, hashes: readonly string[], work: (hash: string) => Promise<unknown>): Promise<void> {
  const limit = pLimit(READS_AT_ONCE);
  await limit
    .map(hashes, (hash) => {
      stopIfInterrupted(team);
      return work(hash);
    })
    .finally(() => limit.clearQueue());
}

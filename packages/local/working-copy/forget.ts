import { readdir, rm } from "node:fs/promises";
import { join, sep } from "node:path";
import { DarwinError, hashesIn, InterruptedError } from "#core/base";
import { type Eraser, type FileCleaner, readContents, readMarkers } from "#core/forgetting";
import { CONFLICT_SUFFIX, isLog, kindOf } from "#core/formats";
import { destroyForgotten, isForgetting, rewriteForgotten } from "#core/jobs/upkeep";
import type { Team } from "#core/teams";
import { decode } from "#core/text";
import { toStoredCopy, Workspace } from "#core/workspace";
import type { EmbeddedStore } from "../adapters/embedded-store.js";
import { ifMissing, readIfPresent, writeAtomically } from "../files/files.js";
import { type Folder, workspaceIn } from "./read-folder.js";

/**
 * What hooks have yet to act on or to tell, and their copies of reminders and guards, which are made again. Such a file goes as a whole, since
 * half a correction must not be recorded, nor half a rule told.
 */
const REMOVED_WHOLE = /^hooks\/(?:events|queue|refused|news|reminders|guards)\//;

interface Home {
  root: string;
  store: EmbeddedStore;
  team: Team;
}

/**
 * Finishes whatever is being forgotten in a folder's own store. The caller holds the folder's lock. `writeBack` brings
 * the folder up to date; one that is logged in has none, as its files are the team's.
 */
export async function finishForgetting({ root, store, team }: Home, writeBack?: () => Promise<void>): Promise<void> {
  if (!(await isForgetting(team))) return;
  const inFolder = (): Promise<Workspace> => workspaceIn(team, root);
  try {
    await rewriteForgotten(team, {
      ...(writeBack === undefined && { workspace: inFolder }),
      async clearFolder(eraser, cleaner) {
        await writeBack?.();
        await clearCopies(root, await (writeBack ? Workspace.current(team) : inFolder()), eraser, cleaner);
      },
    });
    await destroyForgotten(team, () => store.flushDeletions());
  } catch (error) {
    if (!(error instanceof DarwinError) || error instanceof InterruptedError) throw error;
    team.progress.warn(`Forgetting is not finished, and the next command carries it on. ${error.message}`);
  }
}

/**
 * After a sync: forgets here what the team has forgotten. The words are in the logs as they were `before` it. Says
 * whether there was anything.
 */
export async function forgetWithTeam(home: Home, before: Folder, after: Folder): Promise<boolean> {
  const { team, store } = home;
  const logs = [...before.contents].filter(([path]) => isLog(kindOf(path, before.settings)));
  const stale = () =>
    Promise.all(
      logs.map(async ([path, content]) => ({
        path,
        hash: await team.blobs.put(toStoredCopy(content, "errors", before.settings.encoding)),
      })),
    );
  for (const [path, content] of after.contents)
    if (kindOf(path, after.settings) === "learnings") await readMarkers(team, decode(content).text, stale);
  const hasWork = await isForgetting(team);
  if (hasWork) await store.exclusively(() => finishForgetting(home));
  return hasWork;
}

/** Of a logged-in folder's copies of the team's files, destroys all but these and what its records name. */
export async function dropCopies(cache: Team, needed: Iterable<string | null | undefined>): Promise<void> {
  const { blobs, records } = await readContents(cache);
  const kept = new Set([...needed, ...records.flatMap(({ body }) => hashesIn(body))]);
  for (const hash of blobs) if (!kept.has(hash)) await cache.blobs.destroy(hash);
}

/** Darwin's other files in the folder: all that lies beside the store, and its side of each conflict. */
async function clearCopies(root: string, workspace: Workspace, eraser: Eraser, cleaner: FileCleaner): Promise<void> {
  for (const path of workspace.files.keys()) {
    const copy = join(root, path + CONFLICT_SUFFIX);
    const content = await readIfPresent(copy);
    const cleaned = content && cleaner.clean({ path, hash: "" }, content);
    if (cleaned) await writeAtomically(copy, cleaned);
  }
  const home = join(root, ".darwin");
  const names = (await readdir(home)).filter((name) => name !== "blobs" && !name.startsWith("records.db"));
  for (const name of names) {
    const inside = await readdir(join(home, name), { recursive: true }).catch(() => [""]);
    for (const path of inside.map((each) => join(name, each))) {
      const text = (await readIfPresent(join(home, path)).catch(() => undefined))?.toString() ?? "";
      if (!eraser.isAbout(text.replace(/\\(["n])/g, (_, escaped) => (escaped === "n" ? "\n" : '"')))) continue;
      if (REMOVED_WHOLE.test(path.replaceAll(sep, "/"))) await rm(join(home, path)).catch(ifMissing);
      else await writeAtomically(join(home, path), Buffer.from(eraser.blank(text)));
    }
  }
}

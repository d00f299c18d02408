import type { Blobs } from "#core/base";
import { type FileKind, isLog, skillAt } from "#core/formats";
import { readMarker } from "#core/formats/log";
import { oneLine, similarity, splitLines } from "#core/text";
import { entryStarts } from "./merge-log.js";
import { type Manifest, readText } from "./snapshot.js";

/** How many lines two different entries may have in common, such as a heading and a fix. */
const LINES_ALIKE = 3;
/** A new skill this much like one that vanished at the same time is that skill. */
const SAME_SKILL = 0.8;

/** A log is `restarted` if it has new lines and few of the old, as when an agent starts one that was lost. */
export type Deletion = "missing" | "emptied" | "restarted";

interface Changed {
  kind: FileKind | undefined;
  /** Called only where needed, since finding a file's base may take git and the server. */
  before(): Promise<string>;
  /** Null is no file. */
  after: string | null;
  /** Something may have removed the file meanwhile, and another made it anew. */
  mayBeNew: boolean;
}

/** Whether a change to a file takes so much away that it counts as a deletion, and not as an edit. */
export async function howDeleted({ kind, before, after, mayBeNew }: Changed): Promise<Deletion | null> {
  if (after === null) return "missing";
  if (kind === "report") return null;
  if (!isLog(kind)) return after.trim() === "" && (await before()).trim() !== "" ? "emptied" : null;
  const log = await before();
  if (after.startsWith(log)) return null;
  const [old, now] = [bodyOf(log, kind), bodyOf(after, kind)];
  const kept = [...old.lines].filter((line) => now.lines.has(line)).length;
  if (kept === old.lines.size) return null;
  // Deleting a log's only entry is an ordinary edit.
  if (kept === now.lines.size) return now.entries === 0 && old.entries > 1 ? "emptied" : null;
  return kept * 2 < old.lines.size || (mayBeNew && kept <= LINES_ALIKE) ? "restarted" : null;
}

function bodyOf(log: string, kind: FileKind | undefined): { entries: number; lines: Set<string> } {
  const starts = kind === "errors" ? [...entryStarts(log)] : undefined;
  const lines = splitLines(log)
    .slice(starts ? (starts[0] ?? Number.POSITIVE_INFINITY) : 0)
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith("# "));
  return {
    entries: starts?.length ?? lines.filter((line) => !line.startsWith("#")).length,
    lines: new Set(lines.map((line) => readMarker(line)?.id ?? oneLine(line))),
  };
}

/** Where a skill that is missing from `path` has moved to, among the files that were `added`. */
export async function findMove(
  blobs: Blobs,
  path: string,
  base: string | null | undefined,
  added: Manifest,
): Promise<[path: string, hash: string] | undefined> {
  const name = skillAt(path);
  if (name === undefined || !base || !(await blobs.has(base))) return undefined;
  const text = await readText(blobs, base);
  for (const [place, hash] of added) {
    const newName = skillAt(place);
    if (newName !== undefined && isSameSkill(name, text, newName, await readText(blobs, hash))) return [place, hash];
  }
  return undefined;
}

export function isSameSkill(oldName: string, oldText: string, newName: string, newText: string): boolean {
  return similarity(oldText.replaceAll(oldName, newName), newText) >= SAME_SKILL;
}

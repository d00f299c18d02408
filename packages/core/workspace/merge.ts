import { diff3Merge } from "node-diff3";
import type { Blobs } from "../ports.js";
import { decode } from "../text/encoding.js";
import { lineEnding, splitLines } from "../text/lines.js";
import { type FileKind, isLog } from "./layout.js";
import { changedPaths, type Manifest } from "./snapshot.js";

export interface Merge {
  merged: Manifest;
  /** Files that keep the person's version, each with the hash of Darwin's. */
  conflicts: { path: string; darwins: string }[];
}

/** Three-way merge of a person's files with Darwin's. Where they clash the person's version stands. */
export async function mergeManifests(
  blobs: Blobs,
  { base, persons, darwins }: Record<"base" | "persons" | "darwins", Manifest>,
  kindOf: (path: string) => FileKind | undefined,
): Promise<Merge> {
  const merged = new Map(persons);
  const conflicts: Merge["conflicts"] = [];
  for (const path of changedPaths(base, darwins)) {
    const [was, theirs, ours] = [base.get(path), persons.get(path), darwins.get(path)];
    if (theirs === was) {
      if (ours === undefined) merged.delete(path);
      else merged.set(path, ours);
    }
    // What a person deleted stays deleted, and what they changed isn't deleted for them.
    if (theirs === was || theirs === ours || theirs === undefined || ours === undefined) continue;
    const file = decode(await blobs.get(theirs));
    const baseText = was === undefined ? "" : decode(await blobs.get(was)).text;
    const text = mergeText(baseText, file.text, decode(await blobs.get(ours)).text, isLog(kindOf(path)));
    if (text === null) conflicts.push({ path, darwins: ours });
    else merged.set(path, await blobs.put(file.encode(text)));
  }
  return { merged, conflicts };
}

function mergeText(base: string, persons: string, darwins: string, keepBoth: boolean): string | null {
  if (persons.includes("\0")) return null;
  const ending = lineEnding(persons);
  // The usual case, both adding to a log, needs no diff, which is slow on long files.
  if (keepBoth && persons.startsWith(base) && darwins.startsWith(base)) {
    return base + joinBoth(persons.slice(base.length), darwins.slice(base.length), ending);
  }
  let text = "";
  for (const { ok, conflict } of diff3Merge(splitLines(persons), splitLines(base), splitLines(darwins))) {
    if (conflict === undefined) text += ok?.join("") ?? "";
    else if (!keepBoth) return null;
    else
      text += joinBoth(
        conflict.a.join(""),
        conflict.b.filter((line) => !line.trim() || !conflict.o.includes(line)).join(""),
        ending,
      );
  }
  return text;
}

function joinBoth(persons: string, darwins: string, ending: string): string {
  if (persons.includes(darwins)) return persons;
  return persons + (/[^\r\n]$/.test(persons) ? ending : "") + darwins;
}

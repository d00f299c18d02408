import { isUtf8 } from "node:buffer";
import { diff3Merge } from "node-diff3";
import type { Blobs } from "#core/base";
import { type FileKind, isLog } from "#core/formats";
import { type DecodedFile, decode, isUtf16, lineEnding, splitLines } from "#core/text";
import { mergeLog } from "./merge-log.js";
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
    const hash = await mergeFile(blobs, { base: was, persons: theirs, darwins: ours }, kindOf(path));
    if (hash === null) conflicts.push({ path, darwins: ours });
    else merged.set(path, hash);
  }
  return { merged, conflicts };
}

/**
 * The hash of the merged file, or null where both changed the same lines. With `overrule`, the person's stand there,
 * and the rest is still merged.
 */
export async function mergeFile(
  blobs: Blobs,
  { base, persons, darwins }: { base: string | undefined; persons: string; darwins: string },
  kind: FileKind | undefined,
  overrule = false,
): Promise<string | null> {
  const [own, other] = [await blobs.get(persons), await blobs.get(darwins)];
  const was = base === undefined ? new Uint8Array() : await blobs.get(base);
  const hasUtf16 = [own, other, was].some(isUtf16);
  // UTF-16 has no way to hold the other side's stray bytes.
  if (isUtf16(own) && !isUtf16(other) && !isUtf8(other)) return null;
  const read = hasUtf16 || [own, other, was].every(isUtf8) ? decode : byteByByte;
  const file = read(own);
  // A checkout that changes every line's ending has not changed the lines.
  const alike = (content: Uint8Array): string => withEnding(read(content).text, endingOf(file.text));
  const sides = [alike(was), file.text, alike(other)] as const;
  const text = isLog(kind) ? mergeLog(...sides, kind, overrule) : mergeLines(...sides, overrule);
  return text === null ? null : blobs.put(file.encode(text, other, was));
}

/** Different bytes that don't decode would read alike, and two lines would be taken for one. */
function byteByByte(content: Uint8Array): DecodedFile {
  return { text: Buffer.from(content).toString("latin1"), encode: (text) => Buffer.from(text, "latin1") };
}

function endingOf(text: string): string {
  return lineEnding(text.replaceAll("\0", ""));
}

/** A line with a NUL may be appended UTF-16, whose endings are half of a character. */
function withEnding(text: string, ending: string): string {
  if (endingOf(text) === ending) return text;
  return splitLines(text)
    .map((line) => (line.includes("\0") ? line : line.replace(/\r\n|\r|\n/, ending)))
    .join("");
}

function mergeLines(base: string, persons: string, darwins: string, overrule: boolean): string | null {
  if (`${persons}${darwins}`.includes("\0")) return null;
  const regions = diff3Merge(splitLines(persons), splitLines(base), splitLines(darwins));
  if (!overrule && regions.some(({ conflict }) => conflict)) return null;
  return regions.flatMap(({ ok, conflict }) => ok ?? conflict?.a ?? []).join("");
}

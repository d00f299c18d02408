import { isUtf8 } from "node:buffer";
import type { Blobs } from "#core/base";
import { type FileKind, isLog } from "#core/formats";
import { type DecodedFile, decode, isUtf16, lineEnding, splitLines } from "#core/text";
import { mergeLog, mergeRegions } from "./merge-log.js";

/** One file in a three-way merge, by content hash. Null is no file. */
export interface Versions {
  /** Undefined where it is unknown. */
  base: string | null | undefined;
  /** The person's. */
  ours: string | null;
  /** The store's, with the changes of Darwin and of the rest of the team. */
  theirs: string | null;
}

export const CONFLICT = Symbol("conflict");

/** Whose change the other side lacks. Where the base is unknown, either may have made the difference. */
export function whoChanged({ base, ours, theirs }: Versions): "neither" | "ours" | "theirs" | "both" {
  if (ours === theirs) return "neither";
  if (base === theirs) return "ours";
  return base === ours ? "theirs" : "both";
}

/**
 * What a file becomes in any sync: a folder's with its own store, a push, or a commit. Each has its own caller, because
 * they keep their bases in different places and different sides win a conflict.
 */
export async function reconcile(
  blobs: Blobs,
  { base = null, ours, theirs }: Versions,
  kind: FileKind | undefined,
  overrule = false,
): Promise<string | null | typeof CONFLICT> {
  const changed = whoChanged({ base, ours, theirs });
  if (changed !== "both") return changed === "ours" ? ours : theirs;
  // What one side deleted and the other changed is kept.
  if (theirs === null) return ours;
  if (ours === null) return isLog(kind) ? theirs : CONFLICT;
  return (await mergeFile(blobs, { base, ours, theirs }, kind, overrule)) ?? CONFLICT;
}

/**
 * The hash of the merged file, or null where both changed the same lines. With `overrule`, our lines stand there,
 * and the rest is still merged.
 */
export async function mergeFile(
  blobs: Blobs,
  { base, ours, theirs }: { base: string | null; ours: string; theirs: string },
  kind: FileKind | undefined,
  overrule = false,
): Promise<string | null> {
  const [own, other] = [await blobs.get(ours), await blobs.get(theirs)];
  const was = base === null ? new Uint8Array() : await blobs.get(base);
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

function mergeLines(base: string, ours: string, theirs: string, overrule: boolean): string | null {
  if (`${ours}${theirs}`.includes("\0")) return null;
  return mergeRegions(base, ours, theirs, (_, own) => (overrule ? own.join("") : null));
}

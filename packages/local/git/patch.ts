import { parsePatch, type StructuredPatch } from "diff";
import { InputError, messageOf } from "#core/base";

/** A file that a change creates, alters or deletes. One that is renamed is there under both its names. */
export interface FileChange {
  path: string;
  /** Each added line, without its ending, by its number in the new text. */
  added: Map<number, string>;
  /** Where the first change is in the new text. Null if there is no such text. */
  line: number | null;
  isBinary: boolean;
}

const NO_FILE = "/dev/null";
const SUBMODULE = /^Subproject commit [0-9a-f]{40,64}(?:-dirty)?$/;
/** Those that git gives by default, and with `diff.mnemonicPrefix`. */
const PREFIX = /^[abciwo12]\//;

const FIRST_FOLDER = /^[^/]+\//;

/** The files of a unified diff that git has just written. */
export function filesInDiff(diff: string): FileChange[] {
  return parsePatch(diff).flatMap((patch) => {
    const [from, to] = pathsOf(patch);
    const gone = from === undefined || from === to || patch.isCopy ? [] : [withoutText(from)];
    return to === undefined ? gone : [...gone, withText(to, patch)];
  });
}

/** The same for a patch that a person gave. One that is misread would pass every check, so it is refused. */
export function filesInPatch(text: string, name: string): FileChange[] {
  const refusal = (why: string): InputError =>
    new InputError(`${name} can't be read as a patch: ${why}. Make one with "git diff --no-color".`);
  if (/^diff --(?:cc|combined) /m.test(text)) throw refusal("it is the combined diff of a merge");
  if (/^[^\r\n]*\r+[^\r\n]/.test(text)) throw refusal("its lines end with a carriage return alone");
  let files: FileChange[];
  try {
    files = filesInDiff(text.replace(/(?<!\r)\r+\n/g, "\n"));
  } catch (error) {
    // The rest of the parser's message quotes the patch, which may hold a secret.
    throw refusal(messageOf(error).replace(/(?<=invalid line) .*/s, ""));
  }
  if (files.length === 0 && text.trim() !== "") throw refusal("it names no changed file");
  return files;
}

function pathsOf({ oldFileName, newFileName, hunks, isGit, isCreate, isDelete, isRename, isCopy }: StructuredPatch) {
  if (newFileName === undefined && hunks.length > 0) throw new Error("a hunk has no file's name above it");
  const from = isCreate || oldFileName === NO_FILE ? undefined : oldFileName;
  const to = isDelete || newFileName === NO_FILE ? undefined : newFileName;
  // As in `diff -ru old new`, where the two trees' names are no part of the path.
  const isOfTrees =
    !isRename && !isCopy && oldFileName?.replace(FIRST_FOLDER, "") === newFileName?.replace(FIRST_FOLDER, "");
  const bare = (path: string | undefined): string | undefined =>
    (oldFileName === newFileName ? path : path?.replace(isOfTrees ? FIRST_FOLDER : PREFIX, ""))?.replace(/^\.\//, "");
  // Only git writes renames. Elsewhere the old name is a copy's, such as `x.orig`.
  return [isGit || to === undefined ? bare(from) : undefined, bare(to)] as const;
}

function withoutText(path: string, isBinary = false): FileChange {
  return { path, added: new Map(), line: null, isBinary };
}

function withText(path: string, { hunks, isBinary }: StructuredPatch): FileChange {
  const file = withoutText(path, isBinary);
  for (const { newStart, newLines, lines } of hunks) {
    let number = newStart;
    for (const line of lines) {
      if (line.startsWith("+")) file.added.set(number, line.slice(1).replace(/\r$/, ""));
      // The line after those that were taken out may be past the end of the file.
      if (/^[+-]/.test(line)) file.line ??= Math.max(1, Math.min(number, newStart + newLines - 1));
      if (!/^[-\\]/.test(line)) number++;
    }
  }
  if (file.added.size === 1 && SUBMODULE.test(file.added.get(1) ?? "")) return withoutText(path);
  return [...file.added.values()].some((line) => line.includes("\0")) ? withoutText(path, true) : file;
}

import { LimitError } from "#core/base";
import { type FileKind, foldersAbove, isLog } from "#core/formats";

export const MAX_FILE_BYTES = 5_000_000;
export const MAX_LOG_BYTES = 50_000_000;

// These hold on a service only.
/** All of a team's files together, and also its uploads that wait for a push. */
export const MAX_TEAM_BYTES = 100_000_000;
export const MAX_FILES = 10_000;
export const MAX_PATH_LENGTH = 500;
export const MAX_PATH_DEPTH = 32;

export function maxBytesOf(kind: FileKind | undefined): number {
  return isLog(kind) ? MAX_LOG_BYTES : MAX_FILE_BYTES;
}

export function checkTeamBytes(bytes: number): void {
  if (bytes > MAX_TEAM_BYTES)
    throw new LimitError(`A team's files may come to at most ${MAX_TEAM_BYTES / 1e6} MB, so nothing was pushed.`);
}

export function checkFileCount(count: number): void {
  if (count > MAX_FILES) throw new LimitError(`A workspace may have at most ${MAX_FILES} files.`);
}

/**
 * For each added path, the name that it or one of its folders differs from only in case or in Unicode's normal form,
 * among the files that stay and those added before it.
 */
export function findTwins(staying: Iterable<string>, added: readonly string[]): Map<string, string> {
  const spellings = new Map<string, Set<string>>();
  const note = (path: string): void => {
    for (const name of namesIn(path)) spellings.set(folded(name), (spellings.get(folded(name)) ?? new Set()).add(name));
  };
  for (const path of staying) note(path);
  const twins = new Map<string, string>();
  for (const path of added) {
    const [twin] = namesIn(path).flatMap((name) => {
      const known = spellings.get(folded(name));
      return known?.has(name) === false ? [...known] : [];
    });
    if (twin === undefined) note(path);
    else twins.set(path, twin);
  }
  return twins;
}

export function describeTwin(twin: string): string {
  return `differs from ${twin} only in case or in how its accents are written, and many disks can't hold both. Rename one.`;
}

/** A path's folders, and then itself. */
export function namesIn(path: string): string[] {
  return [...foldersAbove(path), path];
}

function folded(name: string): string {
  return name.normalize("NFD").toUpperCase().toLowerCase();
}

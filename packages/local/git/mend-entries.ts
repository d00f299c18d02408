import type { Blobs } from "#core/base";
import { type LogPaths, logPaths } from "#core/formats";
import { bareLines, decode, redact, type Splice, spliceLines } from "#core/text";
import type { Manifest } from "#core/workspace";
import { patchesOf } from "./history.js";

const HEADING = /^#{2,3} /;
const LABEL = /^[-*] [^:\n]{1,30}:/;
/** A heading with no blank line above it, or one label twice in a row. */
const MAY_BE_TORN = /\S\r?\n#{2,3} |^([-*] [^:\n]{1,30}:).*\r?\n\1/m;

/**
 * When two clones each gain a typed entry and both end in the same lines, git's union merge writes those lines once.
 * This gives each entry its own again, where a commit shows that it had them. It only adds lines.
 */
export async function mendEntries(root: string, blobs: Blobs, files: Manifest, settings: LogPaths): Promise<Manifest> {
  const mended = new Map(files);
  for (const path of logPaths("errors", settings)) {
    const hash = files.get(path);
    const file = decode(hash === undefined ? undefined : await blobs.get(hash));
    if (!MAY_BE_TORN.test(file.text)) continue;
    const committed = (await patchesOf(root, path)).flatMap(({ patch }) => addedEntries(patch));
    mended.set(path, await blobs.put(file.encode(spliceLines(file.text, repairs(bareLines(file.text), committed)))));
  }
  return mended;
}

/** Each run of lines that a patch adds, from a heading up to a blank line. */
function addedEntries(patch: readonly string[]): string[][] {
  const added = redact(patch.map((line) => (line.startsWith("+") ? line.slice(1) : "")).join("\n"));
  return added.split(/\n\s*\n|\n(?=#{2,3} )/).flatMap((run) => (HEADING.test(run) ? [bareLines(run)] : []));
}

function repairs(lines: readonly string[], committed: readonly string[][]): Splice[] {
  const byHeading = new Map<string | undefined, string[][]>();
  for (const entry of committed) byHeading.set(entry[0], [...(byHeading.get(entry[0]) ?? []), entry]);
  const splices: Splice[] = [];
  for (let start = 0; start < lines.length; start++) {
    const entries = byHeading.get(lines[start]) ?? [];
    if (entries.length === 0) continue;
    let end = start;
    while (lines[end]?.trim()) end++;
    const found = entries.map((entry) => repair(lines.slice(start, end), entry)).find((each) => each.length > 0);
    if (found === undefined) continue;
    splices.push(...found.map((each) => ({ ...each, start: start + each.start, end: start + each.end })));
    start = end;
  }
  return splices;
}

/** `run` is torn if it has the entry's first lines and its last, and the start of another entry between them. */
function repair(run: readonly string[], entry: readonly string[]): Splice[] {
  const split = entry.findIndex((line, index) => line !== run[index]);
  const ending = entry.slice(split);
  const between = run.slice(split, -ending.length);
  if (split < 1 || run.slice(-ending.length).join("\n") !== ending.join("\n")) return [];
  const splices = between.flatMap((line, index): Splice[] => {
    // An entry that began with the same lines has lost those too, up to its first field that differs.
    const label = LABEL.exec(line)?.[0];
    const hasOwnHeading = between.slice(0, index).some((each) => HEADING.test(each));
    const shared = label && !hasOwnHeading ? entry.slice(0, split).findIndex((each) => each.startsWith(label)) : -1;
    if (shared < 0 && !HEADING.test(line)) return [];
    const at = split + index;
    return [{ start: at, end: at, lines: [...ending, "", ...entry.slice(0, Math.max(shared, 0))] }];
  });
  // With whole entries between them, the entry was only edited, in a log that has no blank lines.
  const isEdited = between.some((line) => line.startsWith(LABEL.exec(ending[0] ?? "")?.[0] ?? "\n"));
  return splices[0]?.start === split && !isEdited ? splices : [];
}

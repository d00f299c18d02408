import type { Blobs } from "#core/base";
import { type LogPaths, logPaths } from "#core/formats";
import { MARKER, readMarker } from "#core/formats/log";
import type { EditedLines } from "#core/memory";
import { bareLines, decode, redact, type Splice, spliceLines } from "#core/text";
import type { Manifest } from "#core/workspace";
import { gitForReading, PLAIN_LOG } from "./run-git.js";

// What git's history tells of a log that a union merge has put together.

const COMMITS_READ = 500;
const HEADING = /^#{2,3} /;
const LABEL = /^[-*] [^:\n]{1,30}:/;
/** A heading with no blank line above it, or one label twice in a row. */
const MAY_BE_TORN = /\S\r?\n#{2,3} |^([-*] [^:\n]{1,30}:).*\r?\n\1/m;

/**
 * The rules' lines that people took out of a log or reworded, and committed. Such an edit leaves no comment, so a union
 * merge beside it brings the old line back, and a fresh clone would learn a deleted rule again.
 */
export async function editedRuleLines(root: string, path: string): ReturnType<EditedLines> {
  const [removed, reworded] = [new Map<string, string>(), new Map<string, string>()];
  for (const { hash, patch } of await patchesOf(root, path)) {
    const [taken, added] = [ruleLines(patch, "-"), ruleLines(patch, "+")];
    // A deletion is undone by reverting its commit, or by an approval, which replaces the comment that marked it.
    const isUndoing = [...added].every(([id, line]) => removed.get(id) === line);
    for (const [id, line] of added) {
      const old = taken.get(id) ?? "";
      if (isUndoing || (wordsIn(line) && old.includes(" status=deleted "))) removed.delete(id);
      if (wordsIn(line) && wordsIn(old) && wordsIn(line) !== wordsIn(old)) reworded.set(id, line);
    }
    const missing = [...taken].filter(([id, line]) => wordsIn(line) && !added.has(id));
    if (missing.length === 0) continue;
    // Darwin itself only removes a repeat, or a rule that is forgotten, and the id then stays in the file.
    const after = await fileAt(root, hash, path);
    for (const [id, line] of missing) if (after?.includes(id) === false) removed.set(id, line);
  }
  return { removed: [...removed.values()], reworded: [...reworded.values()] };
}

function ruleLines(patch: readonly string[], sign: "+" | "-"): Map<string, string> {
  return new Map(
    patch.flatMap((line) => {
      const id = line.startsWith(sign) ? readMarker(line)?.id : undefined;
      return id === undefined ? [] : [[id, line.slice(1)] as const];
    }),
  );
}

function wordsIn(line: string): string {
  return line.replace(MARKER, "").trim();
}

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

/** What each recent commit on any side of a merge did to a file, oldest first. None where git can't tell. */
async function patchesOf(root: string, path: string): Promise<{ hash: string; patch: string[] }[]> {
  const options = ["--no-merges", "--full-history", "--topo-order", "--reverse", `--max-count=${COMMITS_READ}`];
  const args = ["log", ...PLAIN_LOG, ...options, "--format=%x00%H", "--unified=0", "--", `:(literal)${path}`];
  const log = await gitForReading()(root, args).catch(() => "");
  return log.split("\0").map((commit) => {
    const [hash = "", ...patch] = bareLines(commit);
    return { hash, patch };
  });
}

function fileAt(root: string, hash: string, path: string): Promise<string | undefined> {
  return gitForReading()(root, ["cat-file", "blob", `${hash}:./${path}`]).catch(() => undefined);
}

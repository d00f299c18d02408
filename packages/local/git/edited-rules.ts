import { MARKER, readMarker } from "#core/formats/log";
import type { EditedLines } from "#core/memory";
import { fileAt, patchesOf } from "./history.js";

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

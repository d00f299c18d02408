import { BoundaryError } from "../errors.js";
import { sha256 } from "../hash.js";
import { decode } from "../text/encoding.js";
import { bareLines } from "../text/lines.js";
import { readLearnings } from "./formats/learnings.js";
import { type FileKind, isIdentity } from "./layout.js";
import { editRisks } from "./risk.js";

export interface FileWrite {
  path: string;
  before: Uint8Array | undefined;
  /** Undefined deletes the file. */
  after: Uint8Array | undefined;
  /** A person approved this exact change, or it undoes a promotion. From `changeId`. */
  sanction?: string | undefined;
  /** A person asked for a backup's copy of this file. */
  restoring?: boolean;
}

/** Names one exact change to one exact text, so that an approval can't be carried over to another. */
export function changeId(beforeHash: string, afterHash: string): string {
  return sha256(`${beforeHash}>${afterHash}`);
}

/** Every write that Darwin makes passes here. Throws BoundaryError for one that it may not make. */
export function guardWrite(write: FileWrite, kind: FileKind | undefined): void {
  const refusal = refuse(write, kind);
  if (refusal !== null) throw new BoundaryError(`Darwin may not write ${write.path}: ${refusal}.`);
}

function refuse({ path, before, after, sanction, restoring }: FileWrite, kind: FileKind | undefined): string | null {
  if (kind === "identity" || isIdentity(path)) return "it is an identity file";
  if (kind === undefined) return "it is no part of the workspace";
  if (restoring) return null;
  if (after === undefined) return "only a person deletes a file";
  const [oldText, newText] = [decode(before).text, decode(after).text];
  const sanctioned = before !== undefined && sanction === changeId(sha256(before), sha256(after));
  switch (kind) {
    case "settings":
      return "only a person changes the settings";
    case "skill-support":
    case "journal":
      return "only a person changes checks, cases, reference files and journals";
    case "instructions":
      return sanctioned ? null : "standing instructions change only with approval";
    case "skill": {
      if (before === undefined) return "the skill has been deleted";
      const risks = sanctioned ? [] : editRisks(oldText, newText);
      return risks.length === 0 ? null : `the edit needs approval, as it ${risks.join(" and ")}`;
    }
    case "errors":
      return newText.startsWith(oldText) ? null : "entries are only ever added at the end";
    case "learnings":
      return keeps(peoplesLines(oldText), newText) ? null : "it would change a person's own lines";
    case "ecosystem":
      return keeps(bareLines(oldText), newText) ? null : "it would change lines that are already there";
    case "report":
      return null;
  }
}

function peoplesLines(learnings: string): string[] {
  const lines: (string | null)[] = bareLines(learnings);
  for (const { marker, start, end } of readLearnings(learnings).entries) if (marker) lines.fill(null, start, end);
  return lines.filter((line) => line !== null);
}

function keeps(lines: readonly string[], text: string): boolean {
  const wanted = lines.filter((line) => line.trim() !== "");
  let found = 0;
  for (const line of bareLines(text)) if (line === wanted[found]) found++;
  return found === wanted.length;
}

import { InputError, LimitError } from "#core/base";
import { isIdentity } from "#core/formats";
import { applyEdits } from "#core/jobs/sync";
import { audit, type Team } from "#core/teams";
import { decode } from "#core/text";
import { backUp, type Edit, maxBytesOf, type Workspace } from "#core/workspace";

/** Someone who is changing the team's files, and those files as they found them. */
export interface Editor {
  team: Team;
  workspace: Workspace;
  by: string;
}

/**
 * Changes one file's text, and keeps its encoding. `from` is the version that the person saw, if that may not be the
 * latest. What others have changed since is merged, or else the change is refused.
 */
export async function editFile(
  editor: Editor,
  path: string,
  edit: (text: string) => string,
  from = editor.workspace.files.get(path),
): Promise<void> {
  const { team, workspace } = editor;
  const isLatest = from === workspace.files.get(path);
  if (from && !isLatest && !(workspace.files.has(path) && (await team.blobs.has(from)))) throw changedMeanwhile(path);
  const file = decode(from === undefined ? undefined : await team.blobs.get(from));
  const text = edit(file.text);
  if (text === file.text) return;
  const [content, limit] = [file.encode(text), maxBytesOf(workspace.kindOf(path))];
  if (content.length > limit) throw new LimitError(`${path} would be over the limit of ${limit / 1e6} MB.`);
  await save(editor, path, [{ path, from: from ?? null, to: await team.blobs.put(content) }]);
}

export function removeFiles(editor: Editor, what: string, paths: readonly string[]): Promise<void> {
  const edits = paths.map((path) => ({ path, from: editor.workspace.files.get(path), to: null }));
  return save(editor, what, edits);
}

/** It goes the way of a push, so it counts as the person's own edit of the files. */
async function save({ team, by }: Editor, what: string, edits: readonly Edit[]): Promise<void> {
  for (const { path, to } of edits) {
    const obstacle = isIdentity(path)
      ? "is an identity file"
      : await team.whyUnwritable?.(path, to ? "edit" : "delete");
    if (obstacle) throw new InputError(`${path} ${obstacle}, so nothing was changed.`);
  }
  await backUp(team, `before ${by} changed ${what}`);
  const { conflicts, refused } = await applyEdits(team, edits);
  if (conflicts[0]) throw changedMeanwhile(conflicts[0]);
  if (refused[0]) throw new InputError(`${refused[0]} was purged in this very version, so it was not saved.`);
  await audit(team, by, "edited", what);
}

function changedMeanwhile(path: string): InputError {
  return new InputError(
    `Someone else changed the same part of ${path} meanwhile, so your change was not saved. Copy it, and start again from their version.`,
  );
}

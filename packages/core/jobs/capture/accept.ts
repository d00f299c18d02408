import { describeProblems, type RecordWrite } from "#core/base";
import { withoutForgotten } from "#core/forgetting";
import { isLog, readSettings, SETTINGS_PATH } from "#core/formats";
import { refuseNewerMarkers } from "#core/formats/log";
import { type EditedLines, noteGuards, readErrors, readRules } from "#core/memory";
import { ONLY } from "#core/store";
import type { Team } from "#core/teams";
import { redact } from "#core/text";
import { followRenames } from "#core/trials";
import { changedPaths, type Head, heads, Workspace } from "#core/workspace";

interface Incoming {
  snapshot: string;
  /** The files were exchanged wholesale, as by a change of git branch, so what is missing wasn't deleted. */
  swapped: boolean;
  /** Given when other people's commits have arrived, which may hold a deletion that the files don't show. */
  editsIn?: EditedLines | undefined;
  /** Written in the transaction that moves the head. */
  records: readonly RecordWrite[];
}

/**
 * Makes people's files the team's head, recording first what they typed into the logs. Throws ConflictError if the
 * head has moved; trying again counts nothing twice.
 */
export async function acceptSnapshot(
  team: Team,
  head: Head,
  { snapshot, swapped, editsIn, records }: Incoming,
): Promise<void> {
  let accepted = snapshot;
  if (snapshot !== head.snapshot || editsIn) {
    const given = [await Workspace.at(team, head.snapshot), await Workspace.at(team, snapshot)] as const;
    const [before, after] = await withoutForgotten(team, ...given, swapped);
    accepted = after.snapshot;
    for (const path of changedPaths(before.files, after.files)) await review(team, after, path);
    await followRenames(team, before, after);
    await noteGuards(team, before, after);
    await readErrors(team, before, after, swapped);
    await readRules(team, before, after, swapped, editsIn);
  }
  await team.records.transact([heads.put(ONLY, { snapshot: accepted }, head.row), ...records]);
}

/** Says, once, what is amiss in a file that has changed. */
async function review({ progress }: Team, workspace: Workspace, path: string): Promise<void> {
  const text = await workspace.text(path);
  if (isLog(workspace.kindOf(path))) refuseNewerMarkers(text, path);
  else if (!text.includes("\0") && redact(text) !== text) {
    progress.warn(`${path} seems to hold a secret. Backups keep it exactly; it is never printed or sent to a model.`);
  }
  if (path === SETTINGS_PATH && workspace.settingsError === null) {
    const { warnings } = readSettings(text);
    if (warnings.length > 0) progress.warn(describeProblems(path, warnings));
    for (const name of Object.keys(workspace.settings.canary).filter((each) => !workspace.findSkill(each)))
      progress.warn(
        `${path}: it asks for a canary, and edits wait until that is mended. ${workspace.describeUnknownSkill(name)}`,
      );
  }
}

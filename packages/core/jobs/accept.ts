import { describeProblems } from "../errors.js";
import { followRenames } from "../evolution/rename.js";
import { readErrors } from "../memory/read-errors.js";
import { readRules } from "../memory/read-rules.js";
import type { RecordWrite } from "../ports.js";
import { ONLY } from "../store/keys.js";
import type { Team } from "../teams/team.js";
import { readSettings } from "../workspace/formats/settings.js";
import { SETTINGS_PATH } from "../workspace/layout.js";
import { type Head, heads } from "../workspace/snapshot.js";
import { Workspace } from "../workspace/workspace.js";

interface Incoming {
  snapshot: string;
  /** The files were exchanged wholesale, as by a change of git branch, so what is missing wasn't deleted. */
  swapped: boolean;
  /** Written in the transaction that moves the head. */
  records: readonly RecordWrite[];
}

/**
 * Makes people's files the team's head, recording first what they typed into the logs. Throws ConflictError if the
 * head has moved; trying again counts nothing twice.
 */
export async function acceptSnapshot(team: Team, head: Head, { snapshot, swapped, records }: Incoming): Promise<void> {
  if (snapshot !== head.snapshot) {
    const [before, after] = [await Workspace.at(team, head.snapshot), await Workspace.at(team, snapshot)];
    if (after.settingsError === null && before.files.get(SETTINGS_PATH) !== after.files.get(SETTINGS_PATH)) {
      const { warnings } = readSettings(await after.text(SETTINGS_PATH));
      if (warnings.length > 0) team.progress.warn(describeProblems(SETTINGS_PATH, warnings));
    }
    await followRenames(team, before, after);
    await readErrors(team, before, after);
    await readRules(team, before, after, swapped);
  }
  await team.records.transact([heads.put(ONLY, { snapshot }, head.row), ...records]);
}

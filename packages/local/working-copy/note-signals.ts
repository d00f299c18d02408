import { agentFiles, storeSignals } from "#core/fitness";
import type { Team } from "#core/teams";
import { Workspace } from "#core/workspace";
import { gatherSignals } from "./project-signals.js";

/** Stores what git says of the folder's project. Where it says nothing, the last signals stay. */
export async function noteSignals(team: Team, root: string): Promise<void> {
  const signals = await gatherSignals(root, team.clock.now(), agentFiles(await Workspace.current(team)));
  if (signals) await storeSignals(team, signals);
}

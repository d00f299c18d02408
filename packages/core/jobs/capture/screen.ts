import { randomUUID } from "node:crypto";
import { messageOf } from "#core/base";
import { type Asking, screen, unhurried } from "#core/memory";
import { corrections } from "#core/records";
import type { Hosted, Team } from "#core/teams";
import { Workspace } from "#core/workspace";

const SECONDS = { folder: 60, service: 8 };

/** Puts a correction that was just stored to the editor model. True if its rule is still to wait for the answer. */
export type Screen = (correction: string) => Promise<boolean>;

/** For a webhook, which can't wait. If the message is lost, the next boot text or consolidation asks. */
export function screenLater({ service, name, team }: Hosted): Screen {
  return async (id) => {
    await service.queue(name, { kind: "screen", id }).catch((error: unknown) => team.progress.warn(messageOf(error)));
    return false;
  };
}

/** A folder has no background, so it waits longer. Only a folder has a project to read. */
export function askingSoon({ readProject }: Team): Asking {
  return { budget: { id: randomUUID() }, seconds: readProject ? SECONDS.folder : SECONDS.service, isHurried: true };
}

/** For a request or a command, which waits a little for the answer. */
export function screenSoon(hosted: Hosted): Screen {
  return async (id) => {
    const isScreeningPending = await screenCorrection(hosted.team, id, askingSoon(hosted.team));
    if (isScreeningPending) await screenLater(hosted)(id);
    return isScreeningPending;
  };
}

/** Does the screening. Unless `asking` says otherwise, it takes as long as it needs, as the background task does. */
export async function screenCorrection(
  team: Team,
  id: string,
  asking: Asking = unhurried({ id: randomUUID() }),
): Promise<boolean> {
  const correction = await corrections.find(team.records, id);
  if (correction === undefined || correction.consolidated !== null) return false;
  return (await screen(team, await Workspace.current(team), [correction], asking)).has(id);
}

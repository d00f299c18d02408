import { randomUUID } from "node:crypto";
import { messageOf } from "#core/base";
import { type Asking, screen, unhurried } from "#core/memory";
import { corrections } from "#core/records";
import type { Hosted, Team } from "#core/teams";
import { Workspace } from "#core/workspace";

const SECONDS = { command: 60, request: 8 };

/** Puts a correction that was just stored to the editor model. True if its rule is still to wait for the answer. */
export type Screen = (correction: string) => Promise<boolean>;

/** For a command, which has no background to leave it to. */
export function screenNow(team: Team, seconds = SECONDS.command): Screen {
  return (id) => screenOne(team, id, { budget: { id: randomUUID() }, seconds, isHurried: true });
}

/** For a webhook, which can't wait. If the task is lost, the next boot text or consolidation asks. */
export function screenLater({ service, name, team }: Hosted): Screen {
  return async (id) => {
    await service.queue(name, { kind: "screen", id }).catch((error: unknown) => team.progress.warn(messageOf(error)));
    return false;
  };
}

/** For a request, which waits a little for the answer. */
export function screenSoon(hosted: Hosted): Screen {
  return async (id) => {
    const isAwaited = await screenNow(hosted.team, hosted.service.root ? SECONDS.command : SECONDS.request)(id);
    if (isAwaited) await screenLater(hosted)(id);
    return isAwaited;
  };
}

export async function screenInBackground(team: Team, id: string): Promise<void> {
  await screenOne(team, id, unhurried({ id: randomUUID() }));
}

async function screenOne(team: Team, id: string, asking: Asking): Promise<boolean> {
  const correction = (await corrections.get(team.records, id))?.value;
  if (correction === undefined || correction.consolidated !== null) return false;
  return (await screen(team, await Workspace.current(team), [correction], asking)).has(id);
}

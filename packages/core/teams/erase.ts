import { setImmediate } from "node:timers/promises";
import { addMinutes } from "#core/base";
import { COLLECTIONS, MAX_TRANSACTION_WRITES, ONLY, retryOnConflict } from "#core/store";
import { directory } from "./directory.js";
import { NEW_PROFILE, profiles } from "./profile.js";
import type { Service } from "./service.js";

/** By then, every function that was at work for the team when it was deleted has ended. */
const QUIET_MINUTES = 30;

/** Its keys and webhooks stop working at once, and its data is erased in the background. */
export async function deleteTeam(service: Service, name: string): Promise<void> {
  // The directory comes first, because that is where the tick finds a deletion that was cut short.
  await retryOnConflict(async () => {
    const row = await directory.get(service.directory, name);
    if (row?.value.deletedAt === null)
      await service.directory.transact([directory.put(name, { ...row.value, deletedAt: service.clock.now() }, row)]);
  });
  await shut(service, name);
  await service.queue(name, { kind: "erase" });
}

/** Runs at once, and then at each tick, for what late work has written. The last pass frees the name. */
export async function eraseTeam(service: Service, name: string): Promise<void> {
  const row = await directory.get(service.directory, name);
  if (!row?.value.deletedAt) return;
  const isLast = addMinutes(row.value.deletedAt, QUIET_MINUTES) <= service.clock.now();
  const { records, blobs, signal } = service.team(name);
  await shut(service, name);
  for (const collection of COLLECTIONS.filter((each) => each !== "profile")) {
    let cursor: string | undefined;
    do {
      if (signal.aborted) return;
      const page = await records.query(collection, { limit: MAX_TRANSACTION_WRITES, cursor });
      await records.transact(page.items.map(({ id }) => ({ collection, id, body: null, expect: "any" })));
      cursor = page.cursor;
      // On one machine, other teams' requests get in only here.
      await setImmediate();
    } while (cursor !== undefined);
  }
  while (await blobs.eraseSome()) if (signal.aborted) return;
  if (!isLast) return;
  await records.transact([profiles.remove(ONLY)]);
  await service.directory.transact([directory.delete(row)]);
}

function shut(service: Service, name: string): Promise<void> {
  return service.team(name).records.transact([profiles.overwrite(ONLY, { ...NEW_PROFILE, deleted: true })]);
}

import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { pack, traceParts, unpack } from "#core/applications/traces";
import { feedback } from "#core/records";
import { retryOnConflict, type Table } from "#core/store";
import { stopIfInterrupted, type Team } from "#core/teams";
import { Part } from "#core/traces/otlp";
import type { Eraser } from "./words.js";

const PAGE_SIZE = 100;
const Parts = z.array(Part);

/**
 * Blanks the words in feedback and in applications' traces. There may be more traces than memory holds or than one run
 * can read, so it starts after the one that `onPage` was last given.
 */
export async function eraseFromTraces(
  team: Team,
  eraser: Eraser,
  after: string | null,
  onPage: (last: string) => Promise<void>,
): Promise<void> {
  if (after === null)
    await rewriteAll(team, feedback, undefined, ({ comment, ...rest }) =>
      comment !== null && eraser.isAbout(comment) ? { ...rest, comment: eraser.blank(comment) } : undefined,
    );
  await rewriteAll(
    team,
    traceParts,
    after ?? undefined,
    (stored) => {
      const parts = unpack(stored);
      const blanked = eraser.isValueAbout(parts) ? Parts.parse(eraser.blankValue(parts)) : parts;
      return isDeepStrictEqual(blanked, parts) ? undefined : { ...stored, ...(pack(blanked) ?? { parts: [] }) };
    },
    onPage,
  );
}

async function rewriteAll<T>(
  team: Team,
  table: Table<T>,
  after: string | undefined,
  change: (value: T) => T | undefined,
  onPage?: (last: string) => Promise<void>,
): Promise<void> {
  const { records } = team;
  for (let cursor = after; ; ) {
    stopIfInterrupted(team);
    const last = await retryOnConflict(async () => {
      const rows = await table.list(records, { limit: PAGE_SIZE, cursor });
      for (const row of rows) {
        const changed = change(row.value);
        if (changed) await records.transact([table.put(row.id, changed, row)]);
      }
      return rows.at(-1)?.id;
    });
    if (last === undefined) return;
    await onPage?.(last);
    cursor = last;
    // On one machine, other teams' requests get in only here.
    await setImmediate();
  }
}

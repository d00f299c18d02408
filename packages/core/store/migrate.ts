import { z } from "zod";
import { addMinutes, DomainEvent, type Records } from "#core/base";
import type { Collection } from "./keys.js";
import { retryOnConflict, Table } from "./table.js";
import { findTask, type Task, type TaskKind, taskId, tasks } from "./tasks.js";

type Fields = Partial<Omit<Task, "kind" | "target">>;

const pointer = z.string().transform((): Fields => ({}));
const lease = z.object({ until: z.string() }).transform(({ until }): Fields => ({ dueAt: until, claims: 1 }));
const announcement = z
  .object({ at: z.string(), event: DomainEvent })
  .transform(({ at, event }): Fields => ({ addedAt: at, dueAt: addMinutes(at, 5), event }));
const delivery = z
  .object({ event: DomainEvent, at: z.string(), attempts: z.int(), nextAt: z.string() })
  .transform(({ event, at, attempts, nextAt }): Fields => ({ addedAt: at, dueAt: nextAt, claims: attempts, event }));

const source = (collection: Collection, kind: TaskKind, schema: z.ZodType<Fields>) => ({
  kind,
  table: new Table(collection, schema),
});

/** Where earlier releases kept each kind of task. A trial that is in two was waiting to start again. */
const SOURCES = [
  source("to-start", "trial", pointer),
  source("lease", "trial", lease),
  source("to-revert", "revert", pointer),
  source("open-research", "research", lease),
  source("open-run", "run", lease),
  source("to-announce", "announce", announcement),
  source("to-deliver", "deliver", delivery),
];

/**
 * Moves the work that an earlier release left undone into `task`. It leaves no mark that it has run, because during a
 * deployment the earlier release's functions may still be writing.
 */
export async function migrate(records: Records): Promise<void> {
  for (const { kind, table } of SOURCES)
    await retryOnConflict(async () => {
      for (const row of await table.list(records)) {
        const task = { kind, target: row.id, addedAt: "", dueAt: "", claims: 0, ...row.value };
        const isKnown = (await findTask(records, kind, row.id)) !== undefined;
        await records.transact([table.delete(row), ...(isKnown ? [] : [tasks.put(taskId(kind, row.id), task)])]);
      }
    });
}

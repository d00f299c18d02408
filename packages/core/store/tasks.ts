import { z } from "zod";
import { addMinutes, type Clock, DomainEvent, type Records, type RecordWrite } from "#core/base";
import { type Row, Table, tryWrite } from "./table.js";

/** Twice the longest step of a workflow. Each step renews its claim, so one that has run out has lost its execution. */
export const EXECUTION_MINUTES = 30;

/**
 * Work that is left to do. A task is added in the transaction that calls for it, claimed by whoever does it, renewed
 * while that lasts, and finished with the result. Whatever dies in between, the tick finds the task once it is due.
 */
export const Task = z.object({
  kind: z.enum(["trial", "canary", "revert", "research", "run", "announce", "deliver"]),
  /** The id of the trial, canary, research, run or event. For a revert, the skill's name. */
  target: z.string(),
  addedAt: z.string(),
  /** Until then it is left to whoever added or claimed it. Empty when it is due at once, whatever the clock says. */
  dueAt: z.string(),
  claims: z.int(),
  event: DomainEvent.optional(),
});
export type Task = z.infer<typeof Task>;
export type TaskKind = Task["kind"];

export const tasks = new Table("task", Task);

interface Store {
  records: Records;
  clock: Clock;
}

export function taskId(kind: TaskKind, target: string): string {
  return `${kind}#${target}`;
}

/** It takes the place of any earlier task on the same target. With `minutes`, the caller has that long to do it itself. */
export function addTask(
  { clock }: Pick<Store, "clock">,
  kind: TaskKind,
  target: string,
  { minutes, event }: { minutes?: number; event?: DomainEvent } = {},
): RecordWrite {
  const addedAt = clock.now();
  const dueAt = minutes === undefined ? "" : addMinutes(addedAt, minutes);
  return tasks.overwrite(taskId(kind, target), { kind, target, addedAt, dueAt, claims: 0, event });
}

/** Of two workers that claim a task as it was read, one gets a ConflictError. */
export function claimTask({ clock }: Pick<Store, "clock">, row: Row<Task>, minutes: number): RecordWrite {
  const dueAt = addMinutes(clock.now(), minutes);
  return tasks.put(row.id, { ...row.value, dueAt, claims: row.value.claims + 1 }, row);
}

/** Extends an execution's claim. A task that has been added anew since is left for its next execution to claim. */
export async function renewTask({ records, clock }: Store, kind: TaskKind, target: string): Promise<void> {
  const row = await findTask(records, kind, target);
  if (row === undefined || row.value.claims === 0) return;
  const dueAt = addMinutes(clock.now(), EXECUTION_MINUTES);
  await tryWrite(records, [tasks.put(row.id, { ...row.value, dueAt }, row)]);
}

export function finishTask(kind: TaskKind, target: string): RecordWrite {
  return tasks.remove(taskId(kind, target));
}

export function findTask(records: Records, kind: TaskKind, target: string): Promise<Row<Task> | undefined> {
  return tasks.get(records, taskId(kind, target));
}

export async function listTasks(records: Records, kind: TaskKind): Promise<Row<Task>[]> {
  return (await tasks.list(records, { from: taskId(kind, "") })).filter(({ value }) => value.kind === kind);
}

export function isDue({ clock }: Pick<Store, "clock">, { value }: Row<Task>): boolean {
  return value.dueAt <= clock.now();
}

/** Whether a worker is at work on it, as far as anyone can tell. */
export function isClaimed(store: Pick<Store, "clock">, row: Row<Task>): boolean {
  return row.value.claims > 0 && !isDue(store, row);
}

/** For a service that has just started, and so knows that nothing is at work whatever the claims say. */
export async function expireClaims(records: Records): Promise<void> {
  for (const kind of ["trial", "research", "run"] as const)
    for (const row of await listTasks(records, kind))
      await tryWrite(records, [tasks.put(row.id, { ...row.value, dueAt: "" }, row)]);
}

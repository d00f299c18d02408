import pLimit from "p-limit";
import type { Team } from "#core/teams";

/** A step hands back after this long and is called again, which keeps it inside a Lambda's time limit. */
const SLICE_MS = 5 * 60_000;

/** Thrown by work that replays from what is stored, and so needs only to be called again. */
export class SliceEnded extends Error {}

export function inTime(isFinished: boolean): void {
  if (!isFinished) throw new SliceEnded();
}

/** The time that one step has for model calls. The first piece of work is always done, however long a model takes to load. */
export class Slice {
  private deadline: number | undefined;

  constructor(
    private readonly team: Team,
    private readonly length = SLICE_MS,
  ) {}

  /** Works on several items at once. False when the slice ended first. */
  async forEach<Item>(
    task: string,
    items: readonly Item[],
    atOnce: number,
    work: (item: Item) => Promise<unknown>,
  ): Promise<boolean> {
    const now = (): number => Date.parse(this.team.clock.now());
    const failures: unknown[] = [];
    let done = 0;
    await pLimit(atOnce).map(items, async (item) => {
      if (failures.length > 0 || now() > (this.deadline ?? Number.POSITIVE_INFINITY)) return;
      try {
        const started = now();
        await work(item);
        this.deadline ??= started + this.length;
        this.team.progress.update(task, ++done, items.length);
      } catch (error) {
        // Calls in flight are paid for, so they are left to finish and be stored.
        failures.push(error);
      }
    });
    if (failures.length > 0) throw failures[0];
    return done === items.length;
  }
}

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

  /** Throws `SliceEnded` if there is no time left to start the work. */
  async run<Result>(task: string, work: () => Promise<Result>): Promise<Result> {
    inTime(this.hasTime);
    const result = await this.timed(work);
    this.team.progress.update(task, 1, 1);
    return result;
  }

  /** Works on several items at once. False when the slice ended first. */
  async forEach<Item>(
    task: string,
    items: readonly Item[],
    atOnce: number,
    work: (item: Item) => Promise<unknown>,
  ): Promise<boolean> {
    let done = 0;
    await inParallel(items, atOnce, async (item) => {
      if (!this.hasTime) return;
      await this.timed(() => work(item));
      this.team.progress.update(task, ++done, items.length);
    });
    return done === items.length;
  }

  private get hasTime(): boolean {
    return this.deadline === undefined || Date.parse(this.team.clock.now()) <= this.deadline;
  }

  private async timed<Result>(work: () => Promise<Result>): Promise<Result> {
    const started = Date.parse(this.team.clock.now());
    const result = await work();
    this.deadline ??= started + this.length;
    return result;
  }
}

/** After a failure it starts no more work, and throws once the calls in flight, which are paid for, have finished. */
export async function inParallel<Item>(
  items: readonly Item[],
  atOnce: number,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const failures: unknown[] = [];
  await pLimit(atOnce).map(items, async (item) => {
    if (failures.length === 0) await work(item).catch((error: unknown) => failures.push(error));
  });
  if (failures.length > 0) throw failures[0];
}

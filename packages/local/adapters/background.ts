import { messageOf } from "#core/base";

/** Work that nobody waits for. As in a FIFO queue, each lane runs one thing at a time and holds up no other. */
export class Background {
  private readonly lanes = new Map<string, Promise<void>>();
  private readonly atWork = new Set<Promise<unknown>>();

  constructor(private readonly log: (line: string) => void) {}

  inTurn(lane: string, work: () => Promise<unknown>): void {
    const turn: Promise<void> = (this.lanes.get(lane) ?? Promise.resolve())
      .then(work)
      .catch((error: unknown) => this.log(`${lane} failed: ${messageOf(error)}`))
      .then(() => void (this.lanes.get(lane) === turn && this.lanes.delete(lane)));
    this.lanes.set(lane, turn);
    this.track(turn);
  }

  /** Makes `idle` wait for this too. */
  track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.atWork.delete(work);
    this.atWork.add(work);
    work.then(forget, forget);
    return work;
  }

  async idle(): Promise<void> {
    while (this.atWork.size > 0) await Promise.allSettled(this.atWork);
  }
}

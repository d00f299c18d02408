import { type DomainEvent, type Events, messageOf, type Progress } from "#core/base";

type Listener = (event: DomainEvent) => void | Promise<void>;

export class InProcessEvents implements Events {
  private readonly listeners: Listener[] = [];

  constructor(private readonly progress: Progress) {}

  subscribe(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** As on a bus, a listener's failure is not the publisher's. */
  async publish(event: DomainEvent): Promise<void> {
    for (const listener of this.listeners) {
      try {
        await listener(event);
      } catch (error) {
        this.progress.warn(`After ${event.type}: ${messageOf(error)}`);
      }
    }
  }
}

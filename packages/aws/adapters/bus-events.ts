import { type EventBridgeClient, PutEventsCommand } from "@aws-sdk/client-eventbridge";
import type { DomainEvent, Events } from "#core/base";
import { EVENT_SOURCE } from "../names.js";
import { persist } from "../service-calls.js";

export class BusEvents implements Events {
  constructor(
    private readonly client: EventBridgeClient,
    private readonly bus: string,
    private readonly team: string,
  ) {}

  publish(event: DomainEvent): Promise<void> {
    const Detail = JSON.stringify({ ...event, team: this.team });
    const Entries = [{ EventBusName: this.bus, Source: EVENT_SOURCE, DetailType: event.type, Detail }];
    return persist(`publish to ${this.bus}`, async () => {
      // The call succeeds even when its entry is refused.
      const answer = await this.client.send(new PutEventsCommand({ Entries }));
      const [entry] = answer.Entries ?? [];
      return answer.FailedEntryCount ? `${entry?.ErrorCode}: ${entry?.ErrorMessage}` : null;
    });
  }
}

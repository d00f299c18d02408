import { ExecutionAlreadyExists, type SFNClient, StartExecutionCommand } from "@aws-sdk/client-sfn";
import type { Workflow } from "#core/base";
import { translate } from "../service-calls.js";

const MAX_NAME_LENGTH = 80;

/** `start` returns once the execution has begun. */
export class StateMachineWorkflows<Input extends object> implements Workflow<Input> {
  constructor(
    private readonly client: SFNClient,
    private readonly stateMachineArn: string,
    private readonly team: string,
    readonly atOnce = Number.POSITIVE_INFINITY,
  ) {}

  async start(own: string, execution: Input): Promise<void> {
    const { team, stateMachineArn } = this;
    // Two teams with the same skill and rule have trials of the same id. A team's name has no underscore.
    const name = `${team}_${own}`;
    if (name.length > MAX_NAME_LENGTH) throw new RangeError(`"${name}" is over ${MAX_NAME_LENGTH} characters long.`);
    try {
      const input = JSON.stringify({ team, ...execution });
      await this.client.send(new StartExecutionCommand({ stateMachineArn, name, input }));
    } catch (error) {
      if (!(error instanceof ExecutionAlreadyExists)) throw translate(`start ${name}`, error);
    }
  }
}

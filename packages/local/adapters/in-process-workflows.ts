import { z } from "zod";
import { messageOf, type Workflow } from "#core/base";
import { MAX_WORKFLOW_PAYLOAD_BYTES } from "#core/store";
import type { Team } from "#core/teams";
import { tasksOf, type WorkflowDefinition } from "#core/workflows";

type Handler = (input: unknown) => Promise<unknown>;

export type Steps = Readonly<Record<string, (team: Team, input: unknown) => Promise<unknown>>>;

/** `withTeam` gives each step its team when it runs. */
export function bindSteps(
  steps: Steps,
  withTeam: (step: (team: Team) => Promise<unknown>) => Promise<unknown>,
): Record<string, Handler> {
  return Object.fromEntries(
    Object.entries(steps).map(([name, step]) => [name, (input) => withTeam((team) => step(team, input))]),
  );
}

/** Runs a States Language definition in this process. Unlike on AWS, `start` returns when the execution has ended. */
export class InProcessWorkflows<Input> implements Workflow<Input> {
  /** A sweep waits for each execution, so there is nothing to limit. */
  readonly atOnce = Number.POSITIVE_INFINITY;
  private readonly started = new Set<string>();
  private readonly handlers: Record<string, (input: unknown) => Promise<z.core.util.JSONType>> = {};

  constructor(
    private readonly definition: WorkflowDefinition,
    steps: Readonly<Record<string, Handler>>,
    private readonly onEnd: (execution: Input, failure: string | null) => Promise<void>,
    /** Ends an execution where it is, even in a wait, and tells nobody. */
    private readonly stopping?: AbortSignal,
  ) {
    for (const [name, state] of tasksOf(definition)) {
      const step = steps[state.Resource.slice("${".length, -"}".length)];
      // The interpreter would call the real Lambda service for a task that has no handler.
      if (step === undefined) throw new RangeError(`The workflow's task ${name} has no step ${state.Resource}.`);
      this.handlers[name] = async (input) => withinLimit(await step(input));
    }
  }

  async start(name: string, input: Input): Promise<void> {
    if (this.started.has(name)) return;
    this.started.add(name);
    addPromiseWithResolvers();
    const { StateMachine } = await import("aws-local-stepfunctions");
    const machine = new StateMachine(JSON.parse(JSON.stringify(this.definition, withoutTimeouts)), {
      validationOptions: { noValidate: true },
    });
    const execution = machine.run(withinLimit(input), { overrides: { taskResourceLocalHandlers: this.handlers } });
    this.stopping?.addEventListener("abort", execution.abort);
    const failure = await execution.result.then(() => null, messageOf);
    this.stopping?.removeEventListener("abort", execution.abort);
    if (this.stopping?.aborted) return;
    const recorded = Object.values(this.definition.States).flatMap((state) =>
      state.Type === "Fail" ? state.Error : [],
    );
    const isRecorded = ["Fail state", ...recorded].some((error) => failure?.includes(error));
    await this.onEnd(input, isRecorded ? null : failure);
  }
}

/** A step here may wait on a model's download, and a time-out couldn't stop it anyway. */
function withoutTimeouts(key: string, value: unknown): unknown {
  const longestTimerSeconds = 2_000_000;
  return key === "TimeoutSeconds" ? longestTimerSeconds : value;
}

function withinLimit(payload: unknown): z.core.util.JSONType {
  if (Buffer.byteLength(JSON.stringify(payload)) > MAX_WORKFLOW_PAYLOAD_BYTES) {
    throw new RangeError(`A workflow's payload is over ${MAX_WORKFLOW_PAYLOAD_BYTES} bytes.`);
  }
  return z.json().parse(payload);
}

/** The interpreter needs this, and Node 20 lacks it. */
function addPromiseWithResolvers(): void {
  if ("withResolvers" in Promise) return;
  const withResolvers = (): object => {
    const settlers = {};
    const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
    return { promise, ...settlers };
  };
  Object.defineProperty(Promise, "withResolvers", { value: withResolvers, configurable: true, writable: true });
}

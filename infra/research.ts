import type { StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { RESEARCH_WORKFLOW, type ResearchStepName } from "#core/workflows";
import type { Access } from "./darwin-function.js";
import type { Deployment } from "./deployment.js";
import type { DomainEvents } from "./domain-events.js";
import { addStateMachine, failedExecutions } from "./state-machine.js";

function accessByStep({ storage, models }: Deployment, events: DomainEvents): Record<ResearchStepName, Access[]> {
  const decide = storage.records("get", "put", "delete");
  // Any model call may be the one that spends the team's month, which is an event.
  const ask = [decide, events.publish, models.call];
  const search = [...ask, storage.allBlobs, models.search];
  return {
    Plan: [...ask, storage.readBlobs],
    Investigate: search,
    Challenge: search,
    Write: [...ask, storage.allBlobs],
    RecordFailure: [decide],
  };
}

/** Hawking's state machine. Nothing listens for its end: the tick takes up research that was cut short. */
export class Research extends Construct {
  readonly machine: StateMachine;

  constructor(scope: Construct, id: string, deployment: Deployment, events: DomainEvents) {
    super(scope, id);
    this.machine = addStateMachine(this, deployment, {
      name: "research",
      subject: "research",
      definition: RESEARCH_WORKFLOW,
      entry: "research-step",
      accessByStep: accessByStep(deployment, events),
    });
    deployment.alerts.onAny(this, "FailedResearch", {
      entry: "Research failed",
      summary: "An execution of the research workflow failed, timed out or was stopped.",
      metric: failedExecutions(this.machine),
    });
  }

  readonly start: Access = (fn) => {
    fn.tell("DARWIN_RESEARCH_MACHINE", this.machine.stateMachineArn);
    fn.allow(["states:StartExecution"], [this.machine.stateMachineArn]);
  };
}

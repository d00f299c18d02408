import { Duration, RemovalPolicy, Validations } from "aws-cdk-lib";
import { type IMetric, MathExpression } from "aws-cdk-lib/aws-cloudwatch";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import { LogGroup } from "aws-cdk-lib/aws-logs";
import { DefinitionBody, LogLevel, StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import { STEP_TIMEOUT_SECONDS, type WorkflowDefinition } from "#core/workflows";
import { type Access, DarwinFunction } from "./darwin-function.js";
import type { Deployment } from "./deployment.js";

/** At one slice in five minutes, far short of the 25,000 events that an execution may have. */
const EXECUTION_TIMEOUT = Duration.hours(12);

interface StateMachineProps {
  /** Ends the name of its log group. */
  name: string;
  /** What one execution works on, such as "a trial". */
  subject: string;
  definition: WorkflowDefinition;
  /** The file in functions/ that runs its steps. */
  entry: string;
  accessByStep: Record<string, Access[]>;
  /** For the steps that need other than the usual memory. */
  megabytes?: Record<string, number>;
}

/** A machine, its log, and a function for each step. They go straight into `scope`, whose path gives their logical ids. */
export function addStateMachine(scope: Construct, deployment: Deployment, props: StateMachineProps): StateMachine {
  const { settings } = deployment;
  const stepArns = addSteps(scope, deployment, props);
  const destination = new LogGroup(scope, "Logs", {
    // Under this prefix the group doesn't count toward the size of the account's log resource policy.
    logGroupName: `/aws/vendedlogs/states/${settings.name}-${props.name}`,
    retention: settings.logRetentionDays,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  const machine = new StateMachine(scope, "Machine", {
    definitionBody: DefinitionBody.fromString(
      JSON.stringify({ ...props.definition, TimeoutSeconds: EXECUTION_TIMEOUT.toSeconds() }),
    ),
    definitionSubstitutions: stepArns,
    logs: { destination, level: LogLevel.ALL },
  });
  machine.addToRolePolicy(
    new PolicyStatement({ actions: ["lambda:InvokeFunction"], resources: Object.values(stepArns) }),
  );
  Validations.of(machine).acknowledge(
    { id: "AwsSolutions-IAM5[Resource::*]", reason: "The actions that deliver its log take no resource." },
    {
      id: "AwsSolutions-SF2",
      reason: "Each log line names its team and its trial or research, which is what a trace would tell.",
    },
  );
  return machine;
}

function addSteps(
  scope: Construct,
  deployment: Deployment,
  { subject, entry, accessByStep, megabytes }: StateMachineProps,
): Record<string, string> {
  const steps = Object.entries(accessByStep).map(([step, access]) => {
    const { lambda } = new DarwinFunction(scope, step, deployment, {
      entry,
      description: `The ${step} step of ${subject}.`,
      timeout: Duration.seconds(STEP_TIMEOUT_SECONDS),
      megabytes: megabytes?.[step],
      access: [...access, (fn) => fn.tell("DARWIN_STEP", step)],
    });
    return [step, lambda.functionArn] as const;
  });
  return Object.fromEntries(steps);
}

export function failedExecutions(machine: StateMachine): IMetric {
  return new MathExpression({
    label: "Failed executions",
    expression: "SUM([failed, timedOut, aborted])",
    usingMetrics: {
      failed: machine.metricFailed(),
      timedOut: machine.metricTimedOut(),
      aborted: machine.metricAborted(),
    },
  });
}

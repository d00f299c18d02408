import { setTimeout } from "node:timers/promises";
import { addMinutes } from "#core/base";
import { definitionOf } from "./resources.js";

/** What AWS does between functions and moto doesn't: the schedule firing, queues polled, and executions run. */
export function deliveries(cloud, interpreter) {
  const queueAt = (arn) => cloud.resources("SQS::Queue").find(({ Arn }) => Arn === arn).Ref;

  /** A message that fails is visible again at once, so it soon reaches its dead-letter queue. */
  async function poll({ EventSourceArn, FunctionName, BatchSize }) {
    const { sqs } = cloud.clients;
    const QueueUrl = queueAt(EventSourceArn);
    const { Messages = [] } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: BatchSize });
    if (Messages.length === 0) return false;
    const fn = cloud.resources("Lambda::Function").find(({ Ref }) => Ref === FunctionName);
    const Records = Messages.map(({ MessageId, Body }) => ({ messageId: MessageId, body: Body }));
    const { error } = await cloud.invoke(fn, { Records });
    for (const { ReceiptHandle } of Messages) {
      if (error) await sqs.changeMessageVisibility({ QueueUrl, ReceiptHandle, VisibilityTimeout: 0 });
      else await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
    }
    return true;
  }

  async function pollQueues() {
    let busy = false;
    for (const source of cloud.resources("Lambda::EventSourceMapping")) while (await poll(source)) busy = true;
    if (busy) await pollQueues();
  }

  async function endExecution(execution, { status, error }) {
    execution.status = status;
    const { stateMachineArn, name, input } = execution;
    const Detail = JSON.stringify({ stateMachineArn, name, input, status, error });
    const Entries = [{ Source: "aws.states", DetailType: "Step Functions Execution Status Change", Detail }];
    await cloud.clients.bus.putEvents({ Entries });
  }

  async function runExecutions() {
    const running = cloud.started.filter(({ status }) => status === "RUNNING");
    for (const execution of running) {
      const machine = cloud
        .resources("StepFunctions::StateMachine")
        .find(({ Ref }) => Ref === execution.stateMachineArn);
      await endExecution(execution, await interpreter.run(definitionOf(machine), execution.input));
    }
    return running.length > 0;
  }

  async function settle() {
    do await pollQueues();
    while (await runExecutions());
  }

  async function fireSchedule(time = addMinutes(cloud.now, 15)) {
    cloud.now = time;
    const [{ Target }] = cloud.resources("Scheduler::Schedule");
    const MessageBody = Target.Input.replace("<aws.scheduler.scheduled-time>", cloud.now);
    await cloud.clients.sqs.sendMessage({ QueueUrl: queueAt(Target.Arn), MessageBody });
  }

  return {
    pollQueues,
    runExecutions,
    endExecution,
    fireSchedule,
    /** Runs what is queued or started, and what that leads to, until nothing is. */
    settle,
    /** For a command that waits on what it has started. */
    async whileDelivering(command) {
      while (await Promise.race([command.then(() => false), setTimeout(100, true)])) await settle();
      return command;
    },
    tick: (time) => fireSchedule(time).then(settle),
  };
}

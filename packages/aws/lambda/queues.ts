import { randomUUID } from "node:crypto";
import { SQSClient } from "@aws-sdk/client-sqs";
import { z } from "zod";
import { JOB_NAMES, type Jobs, messageOf } from "#core/base";
import type { BackgroundWork } from "#core/teams";
import { Queue } from "../adapters/queue.js";
import type { Redriven } from "../operator.js";
import { CLIENT_OPTIONS } from "../service-calls.js";
import { jsonVariable, variable } from "./variables.js";

const sqs = new SQSClient(CLIENT_OPTIONS);

const JobQueues = z.record(z.enum(JOB_NAMES), z.string());
/** Each queue's title, and the names of its dead-letter queue and of itself. */
const DeadLetters = z.array(z.tuple([z.string(), z.string(), z.string()]));

/** Each team is a message group, so its backlog or failing message holds up no other team. */
function sendToTeams(url: string, teams: readonly string[], cause: string, task?: BackgroundWork): Promise<void> {
  return new Queue(sqs, url).send(
    teams.map((team) => ({ body: JSON.stringify({ team, task }), order: { group: team, id: `${team}_${cause}` } })),
  );
}

/** `cause` is the id of the message being handled, so that handling it again queues nothing twice. */
export function queueTicks(teams: readonly string[], cause: string): Promise<void> {
  return sendToTeams(variable("DARWIN_TICK_QUEUE"), teams, cause);
}

export function queueTask(team: string, task: BackgroundWork): Promise<void> {
  // Events reach the webhook's queue too, which is why that one is not FIFO.
  if (task.kind === "deliver")
    return new Queue(sqs, variable("DARWIN_WEBHOOK_QUEUE")).send([{ body: JSON.stringify({ team }) }]);
  return sendToTeams(
    variable(task.kind === "erase" ? "DARWIN_ERASE_QUEUE" : "DARWIN_RUN_QUEUE"),
    [team],
    randomUUID(),
    task,
  );
}

export function jobsOf(team: string, cause: string): Jobs {
  return { queue: (job) => sendToTeams(jsonVariable("DARWIN_JOB_QUEUES", JobQueues)[job], [team], cause) };
}

/** SQS's own redrive refuses what EventBridge and Scheduler could not deliver, so the messages are moved here. */
export async function redrive(signal: AbortSignal): Promise<Redriven> {
  const queues = jsonVariable("DARWIN_DEAD_LETTERS", DeadLetters).map(async ([queue, from, to]) => {
    let moved = 0;
    try {
      const [source, target] = [await Queue.named(sqs, from), await Queue.named(sqs, to)];
      while (!signal.aborted) {
        const batch = await source.moveTo(target);
        if (batch === 0) return { queue, moved, problem: null };
        moved += batch;
      }
      return { queue, moved, problem: "More are left. Run the command again." };
    } catch (error) {
      return { queue, moved, problem: messageOf(error) };
    }
  });
  return { queues: await Promise.all(queues) };
}

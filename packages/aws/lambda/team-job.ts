import type { JobName } from "#core/base";
import { runHostedJob } from "#core/jobs/upkeep";
import { ForTeam, type Handler, onMessage } from "./handler.js";
import { asTeam } from "./service.js";

export function teamJob(job: JobName): Handler<void> {
  return onMessage(ForTeam, ({ team }, signal) => asTeam(team, signal, (hosted) => runHostedJob(hosted, job)));
}

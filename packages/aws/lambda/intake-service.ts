import { SERVICE, type Service } from "#core/teams";
import { clock, recordsOf, secrets } from "./basic-ports.js";
import { queueTask } from "./queues.js";
import { teamOf } from "./team-ports.js";

function absent(): never {
  throw new Error("The function that takes in webhooks has no models, sources or courier.");
}

/** As much of the service as storing a correction takes. The rest is left out of the bundle, and of the role. */
export function intakeService(signal: AbortSignal): Service {
  const ports = { models: { choose: absent }, library: { web: absent, folder: absent, documents: absent } };
  return {
    directory: recordsOf(SERVICE),
    clock,
    secrets,
    courier: { post: absent },
    offeredModels: [],
    team: (name) => teamOf(name, ports, signal),
    queue: queueTask,
  };
}

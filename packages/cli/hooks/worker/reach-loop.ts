import { findLogin } from "#client/login";
import { modelsFor } from "#local/local-models";
import { WorkingCopy } from "#local/working-copy/working-copy";
import type { Environment } from "#models/catalogue";
import type { LocalContext } from "#models/local/cache";
import type { Loop } from "../../loop/loop.js";

/** A server that says nothing for this long is taken to be down. */
const SILENCE_MS = 30_000;

export interface Reached {
  loop: Loop;
  isRemote: boolean;
  /** Sends what agents typed into the folder's error logs, and fetches the team's files. */
  shareLogs(): Promise<unknown>;
}

export async function withWorkingCopy<T>(
  root: string,
  context: LocalContext,
  work: (copy: WorkingCopy) => Promise<T>,
): Promise<T> {
  const models = modelsFor(root, context);
  try {
    const copy = await WorkingCopy.open(root, context, models);
    return await work(copy).finally(() => copy.store.close());
  } finally {
    await models.close();
  }
}

/** As `Session.inLoop`, for work that nobody watches: it pushes no skill, and doesn't wait on a server that hangs. */
export async function reachLoop<T>(
  copy: WorkingCopy,
  env: Environment,
  work: (reached: Reached) => Promise<T>,
): Promise<T> {
  const { root, store, team } = copy;
  const login = await findLogin(env, root);
  if (login === undefined) {
    const { localLoop } = await import("../../loop/local-loop.js");
    const loop = localLoop(team, copy.root, env.USER || "a person");
    return copy.synced(() => work({ loop, isRemote: false, shareLogs: async () => {} }));
  }
  const [{ ApiClient }, { sync }, { remoteLoop }] = await Promise.all([
    import("#client/api-client"),
    import("#client/sync"),
    import("../../loop/remote-loop.js"),
  ]);
  const client = new ApiClient(login, team.progress, team.signal, { timeLimitMs: SILENCE_MS, attempts: 1 });
  const link = { client, root, store, ports: team };
  return work({
    loop: remoteLoop(link, () => {}),
    isRemote: true,
    shareLogs: () => sync(link, { push: "logs" }),
  });
}

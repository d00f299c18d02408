import { once } from "node:events";
import { refuseRouteForFolder, refuseSettingsForFolder } from "#api/folder-limits";
import type { FolderHome } from "#api/http/home";
import { type Listening, listen } from "#api/node-server";
import { isSameSecret, sha256 } from "#core/base";
import { newSecret } from "#core/teams";
import { FolderService } from "#local/folder-service/folder-service";
import { personOf } from "../connection/connect.js";
import { HookFiles, ifPossible } from "../hook-files/hook-files.js";
import { takeBackDecided } from "../hook-files/post-news.js";
import { faultsTo } from "../session/operator.js";
import type { Session } from "../session/session.js";

const USUAL_PORT = 4871;

/** Serves the dashboard for one folder until the command is interrupted. `onReady` is given the link that signs in. */
export async function serveFolder(
  session: Session,
  root: string,
  port: number | undefined,
  onReady: (link: string) => Promise<void>,
): Promise<void> {
  const { io, progress } = session;
  const service = await FolderService.open(root, { env: io.env, progress });
  try {
    const { hosted } = service;
    const { apiKey, hash } = newSecret(hosted);
    const updateNews = (): Promise<void> => ifPossible(() => takeBackDecided(new HookFiles(root), hosted.team));
    const folder: FolderHome = {
      holderOf: (given) =>
        isSameSecret(hash, sha256(given)) ? { hosted, caller: { name: personOf(io.env), role: "admin" } } : undefined,
      refuseRoute: refuseRouteForFolder,
      refuseSettings: refuseSettingsForFolder,
      read: (job) => service.read(job),
      change: (job) => service.change(() => job().finally(updateNews)),
    };
    const listenAt = (at: number): Promise<Listening> =>
      listen({ service: hosted.service, folder, logFault: faultsTo(io) }, "127.0.0.1", at);
    const server = await (port === undefined ? listenAt(USUAL_PORT).catch(() => listenAt(0)) : listenAt(port));
    try {
      await onReady(`${server.url}/#/sign-in?key=${apiKey}`);
      if (!io.signal.aborted) await once(io.signal, "abort");
    } finally {
      await server.close();
    }
  } finally {
    await service.close();
    session.failIf(service.hasUnwritten);
  }
}

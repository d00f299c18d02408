import type { MiddlewareHandler } from "hono";
import { ForbiddenError, ServiceOnlyError } from "#core/base";
import type { Env } from "./http/home.js";
import type { Route } from "./http/route.js";
import { OTLP_ROUTES } from "./otlp/routes.js";
import * as credentials from "./routes/credentials.js";
import { changeTeam, deleteTeam, exportFiles, exportRecords } from "./routes/team.js";
import { joinParts, push, upload } from "./routes/workspace.js";

const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;

const NO_CREDENTIALS =
  'A folder has no keys or webhooks. Those belong to a team on a service. "darwin serve" runs one.';
const REFUSALS: readonly [readonly Route[], string][] = [
  [Object.values(credentials), NO_CREDENTIALS],
  [[deleteTeam], "A folder is not deleted from here. Darwin's records of it are in .darwin/."],
  [[exportRecords, exportFiles], "A folder needs no export: it holds its own files, and its history in .darwin/."],
  [Object.values(OTLP_ROUTES), 'A folder takes no traces from applications. A service does. "darwin serve" runs one.'],
  [[push, upload, joinParts], "A folder takes no push. Edit its files, and Darwin reads them."],
];
const IN_SETTINGS_FILE = ["timeZone", "schedule"];

/** A page elsewhere can point its own name at this machine, but can't change the name that its browser sends. */
export const refuseForeignHost: MiddlewareHandler<Env> = async ({ env, req }, next) => {
  if (env.folder && !LOOPBACK_HOST.test(req.header("host") ?? ""))
    throw new ForbiddenError('"darwin ui" answers only at 127.0.0.1 or localhost.');
  await next();
};

export function refuseRouteForFolder(route: Route): void {
  const refusal =
    typeof route.access === "string" ? REFUSALS.find(([routes]) => routes.includes(route))?.[1] : NO_CREDENTIALS;
  if (refusal) throw new ServiceOnlyError(refusal);
}

export function refuseSettingsForFolder(route: Route, body: unknown): void {
  const others = route === changeTeam ? Object.keys(body ?? {}).filter((name) => !IN_SETTINGS_FILE.includes(name)) : [];
  if (others.length > 0)
    throw new ServiceOnlyError(
      `Only a team on a service has ${others.join(", ")}. A folder's models and limits are set in darwin.yaml.`,
    );
}

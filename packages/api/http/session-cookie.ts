import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { sha256 } from "#core/base";
import {
  endSession,
  isSessionOpen,
  SESSION_DAYS,
  type Session,
  seal,
  startSession,
  type Team,
  TeamName,
  unseal,
} from "#core/teams";
import type { Env } from "./home.js";

/**
 * No other origin can send this, as the API answers no CORS preflight. A session keeps to the value that it began with,
 * because a browser also hands the cookie to servers on the host's other ports.
 */
export const SESSION_HEADER = "X-Darwin-Session";
export const COOKIE_NAME = "darwin-session";

const SECONDS_A_DAY = 24 * 60 * 60;

export function hasSessionHeader({ req }: Context): boolean {
  return Boolean(req.header(SESSION_HEADER));
}

/** The cookie holds the key, sealed, so that a session ends with its key, and the id of its record, so that it can end sooner. */
export async function keepInCookie(context: Context<Env>, name: string, apiKey: string): Promise<void> {
  const { service } = context.env;
  // The browser is about to lose its earlier cookie, and with it the means to sign that one out.
  await endSessionInCookie(context);
  const { id } = await startSession(service.team(name), apiKey);
  const sealed = await seal({ service, name }, `${id} ${apiKey} ${sha256(context.req.header(SESSION_HEADER) ?? "")}`);
  setCookie(context, cookieName(context), `${name}.${sealed}`, {
    ...optionsFor(context),
    maxAge: SESSION_DAYS * SECONDS_A_DAY,
  });
}

/** Undefined if there is no cookie, or it is forged, or its session has ended. */
export async function keyInCookie(context: Context<Env>): Promise<string | undefined> {
  const [found, header] = [await readCookie(context), context.req.header(SESSION_HEADER)];
  if (found === undefined || (header && sha256(header) !== found.headerHash)) return undefined;
  return (await isSessionOpen(found.team, found.session)) ? found.session.apiKey : undefined;
}

/** Ends the session for every copy of the cookie. */
export async function dropCookie(context: Context<Env>): Promise<void> {
  await endSessionInCookie(context);
  deleteCookie(context, cookieName(context), optionsFor(context));
}

async function endSessionInCookie(context: Context<Env>): Promise<void> {
  const found = await readCookie(context);
  if (found) await endSession(found.team, found.session);
}

async function readCookie(
  context: Context<Env>,
): Promise<{ team: Team; session: Session; headerHash: string | undefined } | undefined> {
  const { service } = context.env;
  const [name = "", sealed] = getCookie(context, cookieName(context))?.split(".") ?? [];
  if (!sealed || !TeamName.safeParse(name).success) return undefined;
  const [id, apiKey, headerHash] = (await unseal({ service, name }, sealed))?.split(" ") ?? [];
  return id && apiKey ? { team: service.team(name), session: { id, apiKey }, headerHash } : undefined;
}

/** A browser shares a host's cookies between its ports. */
function cookieName({ req }: Context): string {
  const port = /:(\d{1,5})$/.exec(req.header("host") ?? "")?.[1];
  return port ? `${COOKIE_NAME}-${port}` : COOKIE_NAME;
}

function optionsFor({ req }: Context): CookieOptions {
  // Origin tells of https also behind a proxy that adds no header of its own.
  const signs = [req.url, req.header("origin"), req.header("x-forwarded-proto")];
  return { path: "/", httpOnly: true, sameSite: "Strict", secure: signs.some((sign) => /^https\b/i.test(sign ?? "")) };
}

import { type Context, Hono } from "hono";
import { ForbiddenError, UnauthorizedError } from "#core/base";
import { holderOf } from "./http/access.js";
import { check, readBytes, readJson } from "./http/body.js";
import type { Env, KeyHolder } from "./http/home.js";
import { problem } from "./http/problems.js";
import { MAX_BODY_BYTES } from "./http/route.js";
import { SESSION_PATH, type SessionAnswer, SignIn } from "./http/session.js";
import { dropCookie, hasSessionHeader, keepInCookie, keyInCookie, SESSION_HEADER } from "./http/session-cookie.js";

const ALLOWED = "GET, POST, DELETE";

export function sessionRoutes(): Hono<Env> {
  return new Hono<Env>()
    .get(SESSION_PATH, async (context) => answer(context, await holderOf(context.env, await keyInCookie(context))))
    .post(SESSION_PATH, signIn)
    .delete(SESSION_PATH, signOut)
    .all(SESSION_PATH, () => problem(405, `This route takes ${ALLOWED}.`, { allow: ALLOWED }));
}

async function signIn(context: Context<Env>): Promise<Response> {
  requireSessionHeader(context);
  const { apiKey } = check(SignIn, readJson(await readBytes(context.req.raw, MAX_BODY_BYTES)), "The body");
  const holder = await holderOf(context.env, apiKey);
  if (holder === undefined) throw new UnauthorizedError("This key is wrong, or has been revoked or replaced.");
  await keepInCookie(context, holder.hosted.name, apiKey);
  return answer(context, holder);
}

async function signOut(context: Context<Env>): Promise<Response> {
  requireSessionHeader(context);
  await dropCookie(context);
  return answer(context, undefined);
}

function requireSessionHeader(context: Context): void {
  if (!hasSessionHeader(context)) throw new ForbiddenError(`This takes the header "${SESSION_HEADER}: 1".`);
}

function answer(context: Context<Env>, holder: KeyHolder | undefined): Response {
  const home = context.env.folder ? "folder" : "service";
  const session: SessionAnswer["session"] = holder
    ? { team: holder.hosted.name, name: holder.caller.name, role: holder.caller.role, home }
    : null;
  return context.json({ session }, 200, { "cache-control": "no-store" });
}

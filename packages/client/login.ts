import { chmod, mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { InputError, sha256 } from "#core/base";
import { openStored, stamp } from "#core/store";
import { isInTheClear, teamOfKey } from "#core/teams";
import { readIfPresent, writeAtomically } from "#local/files/files";
import { configFolder } from "#local/settings/environment";
import type { Environment } from "#models/catalogue";

// A login is kept in the user's own settings, so a cloned workspace can neither hold a key nor send one elsewhere.

const Login = z.object({ url: z.string(), team: z.string(), apiKey: z.string() });
export type Login = z.infer<typeof Login>;

export function newLogin(address: string, key: string): Login {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search)
    throw new InputError(`"${address}" is not a server's address, such as https://darwin.example.com.`);
  if (isInTheClear(url))
    throw new InputError(`${url.origin} would be sent your key in the clear. Use https, or a server on this machine.`);
  const apiKey = key.trim();
  const team = teamOfKey(apiKey);
  if (team === undefined)
    throw new InputError('That is not a whole Darwin key. One starts with "dwn_" and its team\'s name.');
  return { url: url.origin + url.pathname.replace(/\/+$/, ""), team, apiKey };
}

/** DARWIN_URL and DARWIN_API_KEY, as in CI, win over a stored login. */
export async function findLogin(env: Environment, root: string): Promise<Login | undefined> {
  if (env.DARWIN_URL?.trim()) {
    if (!env.DARWIN_API_KEY?.trim()) throw new InputError("DARWIN_URL is set, and DARWIN_API_KEY is not.");
    return newLogin(env.DARWIN_URL.trim(), env.DARWIN_API_KEY);
  }
  const path = pathOf(env, root);
  const stored = await readIfPresent(path);
  return stored && openStored(Login, stored.toString(), `login ${path}`);
}

export async function saveLogin(env: Environment, root: string, login: Login): Promise<void> {
  const path = pathOf(env, root);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeAtomically(path, stamp({ ...login, root }));
  await chmod(path, 0o600);
}

/** False if there was none. */
export async function forgetLogin(env: Environment, root: string): Promise<boolean> {
  const path = pathOf(env, root);
  const existed = (await readIfPresent(path)) !== undefined;
  await rm(path, { force: true });
  return existed;
}

function pathOf(env: Environment, root: string): string {
  return join(configFolder(env), "logins", `${sha256(root)}.json`);
}

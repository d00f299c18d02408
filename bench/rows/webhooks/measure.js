// `darwin serve` beside a bare route, each a process of its own. This process is the load.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import Database from "libsql";
import { median } from "../../figures.js";
import { sized } from "../../size.js";
import { CONNECTIONS, sendAll } from "./load.js";

/** The first round warms each server up, and is not counted. */
const ROUNDS = sized(4, 2);
const A_ROUND = sized(2500, 60);

/** @param {string} path */
const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const CLI = fromRoot("dist/packages/cli/main.js");
const EXAMPLE = fromRoot("packages/cli/example");
const SKILLS = readdirSync(join(EXAMPLE, "skills"));

export async function measure() {
  // Not the system's temporary folder, which is often in memory, where a durable write costs nothing.
  mkdirSync(fromRoot("node_modules/.cache"), { recursive: true });
  const folder = mkdtempSync(fromRoot("node_modules/.cache/webhooks-"));
  const env = { ...process.env, DARWIN_MODEL: "none", XDG_CONFIG_HOME: join(folder, "config") };
  const [data, workspace, bareFile] = ["data", "workspace", "bare.db"].map((name) => join(folder, name));
  /** @type {(args: string[], more?: object) => string} */
  const darwin = (args, more) =>
    execFileSync(process.execPath, [CLI, ...args], { env: { ...env, ...more }, encoding: "utf8" });
  const serveDarwin = () => start([CLI, "serve", "--port", "0", "--data", data, "--json"], env);
  try {
    // The limit on requests is counted as ever, and set too high to refuse any.
    const create = ["team", "create", "acme", "--data", data, "--requests-per-minute", "1000000", "--json"];
    const { apiKey, webhookSecret } = JSON.parse(darwin(create));
    const own = await serveDarwin();
    const bare = await start([join(import.meta.dirname, "bare-server.js"), bareFile], env);
    cpSync(EXAMPLE, workspace, { recursive: true });
    darwin(["sync", "--workspace", workspace], { DARWIN_URL: own.url, DARWIN_API_KEY: apiKey });

    const [ownRounds, bareRounds] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const corrections = Array.from({ length: A_ROUND }, (_, index) => correction(round * A_ROUND + index));
      bareRounds.push(await sendAll(bare.url, webhookSecret, corrections));
      ownRounds.push(await sendAll(`${own.url}/v1/teams/acme/webhooks/standard`, webhookSecret, corrections));
    }
    await killAll();
    checkStored(ownRounds, await storedByDarwin((await serveDarwin()).url, apiKey));
    checkStored(bareRounds, storedByBare(bareFile));
    const [measured, beside] = [ownRounds, bareRounds].map((rounds) => median(rounds.slice(1).map(({ rate }) => rate)));
    const work = `Signed webhooks, durably stored, ${CONNECTIONS} connections`;
    const peer = "a bare Hono route with one durable insert";
    return [{ work, unit: "a second", measured, beside, peer, target: { atLeast: 0.5 } }];
  } finally {
    await killAll();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** @param {number} number */
function correction(number) {
  return {
    skill: SKILLS[number % SKILLS.length],
    agent: "Scout",
    error: `Report ${number} gave a figure and did not say where it came from.`,
    fix: `Follow each figure in a report like number ${number} with its source.`,
  };
}

/** @type {Set<import("node:child_process").ChildProcess>} */
const servers = new Set();

/** @type {(args: string[], env: NodeJS.ProcessEnv) => Promise<{ url: string }>} */
async function start(args, env) {
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  servers.add(child.on("exit", () => servers.delete(child)));
  for await (const line of createInterface(child.stdout)) {
    const [url] = /http:[^"]+/.exec(line) ?? [];
    if (url) return { url };
  }
  throw new Error(`${args[0]} ended before it listened.`);
}

/** With no chance to write anything more. */
function killAll() {
  return Promise.all([...servers].map((child) => child.kill("SIGKILL") && once(child, "exit")));
}

/** @type {(url: string, apiKey: string) => Promise<Map<string, string>>} */
async function storedByDarwin(url, apiKey) {
  const [stored, headers] = [new Map(), { authorization: `Bearer ${apiKey}` }];
  for (let cursor = ""; cursor !== null; ) {
    const page = await (
      await fetch(`${url}/v1/teams/acme/corrections?limit=1000&cursor=${cursor}`, { headers })
    ).json();
    for (const { id, error } of page.items) stored.set(id, error);
    ({ cursor } = page);
  }
  return stored;
}

/** @type {(file: string) => Map<string, string>} */
function storedByBare(file) {
  const database = new Database(file);
  const rows = database.prepare("SELECT rowid AS id, body FROM webhooks").all();
  database.close();
  return new Map(rows.map(({ id, body }) => [String(id), JSON.parse(body).error]));
}

/** @type {(rounds: { acknowledged: Map<string, string> }[], stored: Map<string, string>) => void} */
function checkStored(rounds, stored) {
  const kept = rounds.flatMap(({ acknowledged }) =>
    [...acknowledged].filter(([id, error]) => stored.get(id) === error),
  );
  if (kept.length !== ROUNDS * A_ROUND) throw new Error(`Only ${kept.length} of ${ROUNDS * A_ROUND} are stored.`);
}

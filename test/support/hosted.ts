import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished } from "vitest";
import { listen } from "#api/node-server";
import { operate } from "#core/jobs/upkeep";
import { LocalService } from "#local/local-service";
import { scriptedModel } from "./scripted-model.js";
import { RULE, SCOUT, scratchFolder, skillFiles, workspace } from "./workspace.js";

/** Gives `{ status, headers, body }`, with JSON parsed. */
export async function request(url, method, { body, headers = {} } = {}) {
  const isRaw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
  const response = await fetch(url, { method, headers, body: isRaw ? body : JSON.stringify(body) });
  const text = await response.text();
  const isJson = /json/.test(response.headers.get("content-type"));
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

/** As the reference library signs it. */
export function signed(secret, payload, { id = `msg_${randomUUID()}`, at = new Date() } = {}) {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, at, body),
  };
  return { body, headers };
}

/** The service on loopback, with a set clock and a scripted model. What it would send to a team's webhook is kept. */
export async function hostedService(env = {}, { library, dashboard, data = scratchFolder() } = {}) {
  const model = await scriptedModel();
  const server = { model, data, now: "2026-03-30T09:00:00.000Z", sent: [], log: [], faults: [], onSend: () => {} };
  const courier = {
    async post(url, body, headers) {
      server.sent.push({ url, body: body.toString(), headers });
      await server.onSend();
    },
  };
  const context = { env: { ...model.env, ...env }, courier, library, log: (line) => server.log.push(line) };
  const service = await LocalService.open(data, context);
  service.clock.now = () => new Date(server.now).toISOString();
  const { url, close } = await listen(
    { service, dashboard, logFault: (error) => server.faults.push(error) },
    "127.0.0.1",
    0,
  );
  onTestFinished(async () => {
    await close();
    await service.close();
    expect(server.faults).toEqual([]);
  });

  async function addTeam(name = "acme") {
    return teamOf(name, await operate(service, "create", { team: name, ceiling: {} }));
  }

  /** `made` has its key and its webhook secret. */
  function teamOf(name, made) {
    const address = `${url}/v1/teams/${name}`;
    const as = (key) => (method, path, body, headers) =>
      request(address + path, method, { body, headers: { authorization: `Bearer ${key}`, ...headers } });
    const call = as(made.apiKey);
    const team = {
      ...made,
      address,
      as,
      call,
      get: async (path) => (await call("GET", path)).body,
      keyFor: async (role, keyName = role) => (await call("POST", "/keys", { name: keyName, role })).body.apiKey,
      hook: (source, given) => request(`${address}/webhooks/${source}`, "POST", given),
      /** A folder that is logged in. */
      folder: (files = {}, key = made.apiKey) => workspace(files, { DARWIN_URL: url, DARWIN_API_KEY: key }),
      correct: (error, fix = RULE, skill = SCOUT) => call("POST", "/corrections", { skill, error, fix }),
      async push(files) {
        const held = new Map((await team.get("/workspace")).items.map(({ path, hash }) => [path, hash]));
        const changes = Object.entries(files).map(([path, text]) => ({ path, text, from: held.get(path) ?? null }));
        expect(await call("POST", "/workspace", { files: changes })).toMatchObject({ body: { conflicts: [] } });
      },
      async file(path) {
        const { hash } = (await team.get("/workspace")).items.find((file) => file.path === path) ?? {};
        return hash && team.get(`/files/${hash}`);
      },
      /** Runs a job to its end, and gives the run. */
      async run(job = "sweep") {
        const { id } = (await call("POST", "/runs", { job })).body;
        await service.idle();
        return team.get(`/runs/${id}`);
      },
    };
    return team;
  }

  return Object.assign(server, {
    url,
    service,
    addTeam,
    teamOf,
    async tick(time = server.now) {
      server.now = time;
      await service.tick();
      await service.idle();
    },
    /** Every byte that the service has on disk. */
    stored: () =>
      readdirSync(data, { recursive: true })
        .filter((path) => statSync(join(data, path)).isFile())
        .map((path) => readFileSync(join(data, path), "latin1"))
        .join("\n"),
  });
}

export const SCOUT_FILES = { ...skillFiles(), "darwin.yaml": "samples: 1\n" };

export async function hostedScout(env) {
  const server = await hostedService(env);
  const team = await server.addTeam();
  await team.push(SCOUT_FILES);
  return { server, team };
}

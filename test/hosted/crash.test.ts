import { spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { BUILT_CLI } from "../support/built.js";
import { request, SCOUT_FILES, signed } from "../support/hosted.js";
import { batchOf, exportTo, field } from "../support/otlp-wire.js";
import { obedientScout, scriptedModel } from "../support/scripted-model.js";
import { ERRORS, RULE, SCOUT, SKILL, scratchFolder, workspace } from "../support/workspace.js";

/** The built `darwin serve` as a process of its own, with one team whose folder is synced. */
async function served(env = { DARWIN_MODEL: "none" }) {
  const data = scratchFolder();
  const made = await workspace().json("team", "create", "acme", "--data", data);
  const server = {
    ...made,
    async start() {
      const args = [BUILT_CLI, "serve", "--port", server.port ?? "0", "--data", data, "--json"];
      const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
      onTestFinished(() => void child.kill("SIGKILL"));
      const { url } = await json([(await once(child.stdout, "data"))[0]]);
      const stop = (signal) => child.kill(signal) && once(child, "exit");
      Object.assign(server, { url, port: new URL(url).port, stop });
    },
  };
  await server.start();
  const ws = workspace(SCOUT_FILES, { DARWIN_URL: server.url, DARWIN_API_KEY: made.apiKey });
  await ws.darwin("sync");
  const call = (method, path, body) =>
    request(`${server.url}/v1/teams/acme${path}`, method, {
      body,
      headers: { authorization: `Bearer ${made.apiKey}` },
    });
  const send = (body, headers) => exportTo(`${server.url}/v1/teams/acme`, made.apiKey, body, headers);
  return { server, ws, call, send };
}

test("of 5,000 webhooks from 50 connections, with repeats and a SIGKILL midway, each that was acknowledged is there once", async () => {
  const { server, ws, call } = await served();
  // Every fifth repeats an earlier one: some while it is still in flight, and some from before the kill.
  const numbers = Array.from({ length: 5000 }, (_, n) =>
    n % 5 < 4 ? n : n % 10 === 4 ? n - 1 : Math.floor(n / 10) * 5,
  );
  const acknowledged = new Map();
  let [next, lost, restarted] = [0, 0, Promise.resolve()];
  async function connection() {
    while (next < numbers.length) {
      if (next === 2500) restarted = server.stop("SIGKILL").then(server.start);
      const n = numbers[next++];
      await restarted;
      const message = signed(server.webhookSecret, { skill: SCOUT, error: `Slip ${n}.` }, { id: `msg-${n}` });
      const answer = await request(`${server.url}/v1/teams/acme/webhooks/standard`, "POST", message).catch(
        () => void lost++,
      );
      if (answer === undefined) continue;
      expect([answer.status < 300, answer.body.id]).toEqual([true, acknowledged.get(n) ?? answer.body.id]);
      acknowledged.set(n, answer.body.id);
    }
  }
  await Promise.all(Array.from({ length: 50 }, connection));
  expect([new Set(numbers).size, lost > 0, acknowledged.size >= 3950]).toEqual([4000, true, true]);

  const stored = [];
  for (let cursor = ""; cursor !== null; ) {
    const { body } = await call("GET", `/corrections?limit=1000&cursor=${cursor}`);
    stored.push(...body.items);
    ({ cursor } = body);
  }
  const idOf = new Map(stored.map(({ error, id }) => [error, id]));
  expect(idOf.size).toBe(stored.length);
  expect([...acknowledged].filter(([n, id]) => idOf.get(`Slip ${n}.`) !== id)).toEqual([]);
  await ws.darwin("sync");
  expect(ws.read(ERRORS).match(/^## /gm)).toHaveLength(stored.length);
}, 240_000);

test("of spans from 20 connections with a SIGKILL midway, each that was acknowledged is there", async () => {
  const { server, call, send } = await served();
  const acknowledged = [];
  let killed = null;
  async function connection() {
    for (;;) {
      const { body, ids } = batchOf(3);
      const sent = await send(body).catch((error) => (killed ? undefined : Promise.reject(error)));
      if (sent === undefined) return;
      expect([sent.status, sent.answer]).toEqual([200, {}]);
      if (acknowledged.push(...ids) >= 300) killed ??= server.stop("SIGKILL");
    }
  }
  await Promise.all(Array.from({ length: 20 }, connection));
  await killed;
  await server.start();
  const replies = async (id) => (await call("GET", `/traces/${id}`)).body.steps?.at(-1).text;
  for (const id of acknowledged) await expect.poll(() => replies(id), { timeout: 20_000 }).toBe("On its way.");
});

test("with a heap of 200 MB, batches that would fill it are refused, and an exporter's default batch is taken", async () => {
  const { call, send } = await served({ DARWIN_MODEL: "none", NODE_OPTIONS: "--max-old-space-size=200" });
  const [gzip, json] = [{ "content-encoding": "gzip" }, { "content-type": "application/json" }];
  const times = (count, bytes) => Buffer.alloc(count * bytes.length, bytes);
  const inScope = (spans) => field(1, field(2, spans));
  const inSpans = (text) => `{"resourceSpans":[{"scopeSpans":[{"spans":[${text}]}]}]}`;
  const nested = Array.from({ length: 200 }).reduce((inner) => field(5, field(1, inner)), "");
  // A gigabyte, as gzip lets members follow each other.
  const bomb = times(1000, gzipSync(Buffer.alloc(1_000_000)));
  const cases = [
    [bomb, gzip, 413, "once it is decompressed"],
    [Buffer.alloc(16_000_001), {}, 413, "at most 16000000 bytes"],
    [ReadableStream.from([Buffer.alloc(16_000_001)]), {}, 413, "at most 16000000 bytes"],
    [gzipSync(inScope(times(7_000_000, field(2, "")))), gzip, 413, "1000000 values"],
    [gzipSync(inSpans(`${"{},".repeat(1_500_000)}{}`)), { ...gzip, ...json }, 413, "1000000 values"],
    [gzipSync(inSpans(`${"{},".repeat(490_000)}{}`)), { ...gzip, ...json }, 413, "10000 spans"],
    [inScope(field(2, field(9, field(2, nested)))), {}, 400, "depth"],
    [gzipSync(batchOf(1, { system: "{},".repeat(5_000_000) }).body), gzip, 413, "its texts included"],
    ["[".repeat(1_000_000), json, 400, "nested"],
  ];
  await Promise.all(
    cases.map(async ([body, headers, status, cause]) =>
      expect(await send(body, headers)).toMatchObject({ status, answer: { message: expect.stringContaining(cause) } }),
    ),
  );

  const { body, ids } = batchOf(512, { system: "Answer from the order's own record. ".repeat(850) });
  expect([body.length > 15_500_000, await send(gzipSync(body), gzip)]).toMatchObject([true, { status: 200 }]);
  await expect.poll(async () => (await call("GET", `/traces/${ids.at(-1)}`)).status, { timeout: 20_000 }).toBe(200);
});

test.each(["SIGKILL", "SIGTERM"])(
  "a run that %s cuts short is finished when the server starts again",
  async (signal) => {
    const model = await scriptedModel();
    const { server, ws, call } = await served(model.env);
    await call("POST", "/corrections", { skill: SCOUT, error: "No source.", fix: RULE });
    model.agent = () => new Promise(() => {});
    const { id } = (await call("POST", "/runs")).body;
    await expect.poll(() => model.calls.length, { timeout: 20_000 }).toBeGreaterThan(0);
    expect((await server.stop(signal))[0]).toBe(signal === "SIGTERM" ? 0 : null);
    model.agent = obedientScout;
    await server.start();
    await expect.poll(async () => (await call("GET", `/runs/${id}`)).body.finished, { timeout: 20_000 }).toBe(true);
    await ws.darwin("sync");
    expect(ws.read(SKILL)).toContain(RULE);
  },
);

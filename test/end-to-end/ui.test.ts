import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { EmbeddedStore } from "#local/adapters/embedded-store";
import { BUILT_CLI } from "../support/built.js";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedScout, request } from "../support/hosted.js";
import { obedientScout, scriptedModel } from "../support/scripted-model.js";
import { FACT_FILES, QUESTION, researcher } from "../support/scripted-researcher.js";
import { followLink } from "../support/signed-in.js";
import {
  correctedScout,
  ERRORS,
  EVALS,
  entry,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  scratchFolder,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const PATIENCE = { timeout: 30_000, interval: 30 };
const eventually = (read) => expect.poll(read, PATIENCE);

async function finished(ui, id) {
  await eventually(() => ui.get(`/runs/${id}`)).toMatchObject({ finished: true });
  return ui.get(`/runs/${id}`);
}

/** Starts a sweep, and returns once the model has been called. It answers only after `release`. */
async function heldSweep(ui, model) {
  const held = {};
  const released = new Promise((release) => Object.assign(held, { release }));
  model.agent = (skill) => released.then(() => obedientScout(skill));
  const { status, body } = await ui.call("POST", "/runs", { job: "sweep" });
  expect(status).toBe(202);
  await eventually(() => model.calls.some(({ role }) => role === "agent")).toBe(true);
  await eventually(() => ui.get(`/runs/${body.id}`)).toMatchObject({
    state: "running",
    result: { sweep: { skills: [{ skill: SCOUT, trial: { finished: false } }] } },
  });
  return { ...held, id: body.id };
}

async function spawnUi(ws, ...args) {
  const options = { cwd: ws.root, env: { ...process.env, ...ws.env } };
  const child = spawn(process.execPath, [BUILT_CLI, "ui", "--json", ...args], options);
  onTestFinished(() => void child.kill("SIGKILL"));
  const { url } = JSON.parse((await once(child.stdout, "data"))[0]);
  return { ...(await followLink(url)), stop: (signal) => child.kill(signal) && once(child, "exit") };
}

test("it shows what is edited on disk and what commands do, and writes a correction to the log", async () => {
  const ws = workspace(skillFiles(), { USER: "Ann Lee" });
  const ui = await folderDashboard(ws);
  expect(ui.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#\/sign-in\?key=\w+$/);
  expect(ui.session).toEqual({ team: "local", name: "Ann Lee", role: "admin", home: "folder" });
  expect(await ui.get("")).toMatchObject({ team: "local", you: { name: "Ann Lee" } });

  expect((await ui.call("POST", "/corrections", { skill: SCOUT, error: "From the page." })).status).toBe(201);
  expect(ws.read(ERRORS)).toContain("From the page.");
  await ws.correct("From a command.");
  ws.edit(ERRORS, (log) => `${log}\n${entry("2026-03-30", "From an editor.", RULE)}`);
  ws.write(`outputs/${SCOUT}/new.md`, "The project has 180K stars.");
  await eventually(async () => (await ui.get("/corrections")).items.length).toBe(3);
  expect((await ui.get("/outputs")).items).toMatchObject([{ name: "new.md" }]);

  await ui.call("PATCH", "", { timeZone: "Europe/London", schedule: { sweep: "off" } });
  expect(ws.read("darwin.yaml")).toMatch(/sweep: "?off"?\ntimeZone: Europe\/London/);
  expect([await ui.stop(), ui.stderr]).toEqual([0, ""]);

  const store = await EmbeddedStore.open(ws.path(".darwin"));
  onTestFinished(() => store.close());
  const idsIn = async (collection) =>
    (await store.team("local", {}).records.query(collection, { limit: 9 })).items.map(({ id }) => id);
  // Of its limits, only the size of the files is kept.
  expect(await Promise.all(["profile", "keyring", "rate"].map(idsIn))).toEqual([[], [], ["files"]]);
  expect(JSON.stringify(ws.files(null))).not.toContain(ui.link.slice(-64));
});

test("polls of a folder that hasn't changed don't take its lock", async () => {
  const ui = await folderDashboard(workspace(skillFiles()));
  await ui.get("/status");
  const locking = vi.spyOn(EmbeddedStore.prototype, "exclusively");
  onTestFinished(() => locking.mockRestore());
  await Promise.all(Array.from({ length: 10 }, () => ui.get("/status")));
  expect(locking).not.toHaveBeenCalled();
});

test("it refuses another key, a foreign host, and what only a service has", async () => {
  const ws = workspace(skillFiles());
  const [ui, other] = [await folderDashboard(ws), await folderDashboard(workspace())];
  const headers = { authorization: `Bearer ${other.link.split("key=")[1]}` };
  expect((await request(`${ui.url}/v1/teams/local`, "GET", { headers })).status).toBe(401);
  for (const path of ["/", "/v1/session"]) {
    const [response] = await once(get(ui.url + path, { headers: { host: "rebound.example" } }), "response");
    expect(response.resume().statusCode).toBe(403);
  }
  for (const [method, path, body] of [
    ["GET", "/keys"],
    ["POST", "/keys", { name: "ci", role: "admin" }],
    ["GET", "/webhooks"],
    ["POST", "/webhooks/standard", { error: "No source." }],
    ["PATCH", "", { paused: true, timeZone: "Asia/Tokyo" }],
    ["PATCH", "", { monthlyTokens: 1 }],
    ["DELETE", "?confirm=local"],
    ["GET", "/export/records"],
    ["POST", "/workspace", { files: [] }],
  ])
    expect((await ui.call(method, path, body)).body, path).toMatchObject({
      status: 409,
      detail: expect.stringContaining("folder"),
    });
  expect((await request(`${ui.url}/mcp`, "POST")).body.detail).toContain("darwin mcp");
  expect(ws.files()).toEqual(skillFiles());
  expect((await ws.darwin("ui", "--port", new URL(ui.url).port)).stderr).toContain("in use");
});

test("a sweep goes on in the background while commands work, and its edit and the revert reach the folder", async () => {
  const { ws, model } = await correctedScout();
  const ui = await folderDashboard(ws);
  const { id, release } = await heldSweep(ui, model);
  expect((await ws.darwin("status")).status).toBe(0);
  release();
  await eventually(() => ws.read(SKILL)).toContain("[Source:");
  expect((await finished(ui, id)).result.sweep.skills).toMatchObject([{ verdict: "promoted" }]);
  await ui.call("POST", "/reverts", { target: SCOUT });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("an approval is signed with the user's name, and one that can't be written is reported", async () => {
  const { ws } = await correctedScout({ files: { [EVALS]: '{"evals":[]}' } });
  const { trial } = await ws.run();
  const ui = await folderDashboard(ws);
  const { body } = await ui.call("POST", "/approvals", { target: trial.id, decision: "approve" });
  expect([body.trial, ws.read(SKILL)]).toMatchObject([{ approvedBy: "tester" }, expect.stringContaining(RULE)]);

  ws.remove("reports");
  ws.write("reports", "A file where the folder should be.");
  await finished(ui, (await ui.call("POST", "/runs", { job: "verification" })).body.id);
  expect([await ui.stop(), ui.stderr]).toEqual([1, expect.stringMatching(/reports\/.* was not written/)]);
});

test("a command that darwin.yaml names runs only once it is trusted", async () => {
  const { ws } = await correctedScout({ files: { "darwin.yaml": "samples: 1\nmodel: command:echo project\n" } });
  ws.env = { ...ws.env, DARWIN_MODEL: "", PATH: process.env.PATH };
  const ui = await folderDashboard(ws);
  const sweep = async () =>
    (await finished(ui, (await ui.call("POST", "/runs", { job: "sweep", maxCalls: 2 })).body.id)).result.sweep;
  expect((await sweep()).skills[0].reason).toContain("darwin trust");
  await ws.darwin("trust");
  expect((await sweep()).modelCalls).toBe(2);
});

test.each(["cancel", "Ctrl-C", "SIGKILL"])(
  "after %s a run is over, and the next sweep carries its trial on",
  async (how) => {
    const { ws, model } = await correctedScout();
    let ui = await (how === "SIGKILL" ? spawnUi(ws) : folderDashboard(ws));
    const { id, release } = await heldSweep(ui, model);
    if (how === "cancel") await ui.call("POST", `/runs/${id}/cancel`);
    else {
      await ui.stop(how);
      ui = await folderDashboard(ws);
    }
    release();
    const { state, result } = await finished(ui, id);
    const [{ verdict, reason, trial }] = result.sweep.skills;
    expect([state, verdict, reason]).toEqual(["cancelled", "indecisive", expect.stringContaining("cancelled")]);
    expect(await ws.run()).toMatchObject({ verdict: "promoted", trial: { id: trial.id } });
  },
);

test("research reads the folder as it is now, carries on after Ctrl-C, and saves its brief", async () => {
  const model = await scriptedModel({ agent: () => new Promise(() => {}) });
  const ws = workspace({}, model.env);
  let ui = await folderDashboard(ws);
  const {
    status,
    body: { id },
  } = await ui.call("POST", "/research", { question: QUESTION });
  await eventually(() => model.calls.length).toBe(1);
  expect([status, await ui.stop()]).toEqual([202, 0]);

  ui = await folderDashboard(ws);
  expect(await ui.get(`/research/${id}`)).toMatchObject({
    state: "failed",
    failure: expect.stringContaining("stopped"),
  });
  model.agent = researcher();
  for (const [path, text] of Object.entries(FACT_FILES)) ws.write(path, text);
  await ui.call("POST", "/research", { question: QUESTION });
  await eventually(() => ui.get(`/research/${id}`)).toMatchObject({ state: "done" });
  const { brief } = await ui.get(`/research/${id}`);
  await eventually(() => ws.has(brief.report) && ws.read(brief.report)).toContain("/docs/uptime.md");
});

test("a folder that is logged in is sent to its server", async () => {
  const { server, team } = await hostedScout();
  expect(await team.folder().json("ui")).toEqual({ url: `${server.url}/` });
});

test("--example has scores and rules without a model call, and leaves nothing behind", async () => {
  const [model, temporary] = [await scriptedModel(), scratchFolder()];
  const ws = workspace({}, { ...model.env, TMPDIR: temporary });
  const ui = await spawnUi(ws, "--example");
  expect((await ui.get("/skills")).items).toHaveLength(4);
  expect((await ui.get(`/skills/${SCOUT}/scores`)).items).toHaveLength(1);
  expect((await ui.get("/rules")).items.length).toBeGreaterThan(0);
  expect([await ui.stop("SIGINT"), model.calls, readdirSync(temporary), ws.files(null)]).toEqual([
    [0, null],
    [],
    [],
    {},
  ]);
});

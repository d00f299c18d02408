import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { addMinutes } from "#core/base";
import { hostedScout, hostedService, request, SCOUT_FILES, signed } from "../support/hosted.js";
import {
  CHECKLIST,
  ERRORS,
  entry,
  LEARNINGS,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  workspace,
} from "../support/workspace.js";

const ROLES = ["read-only", "agent", "approver", "admin"];

async function teamRoutes({ url }) {
  const { paths } = (await request(`${url}/openapi.json`, "GET")).body;
  return Object.entries(paths)
    .filter(([path]) => path.includes("{team}"))
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
    );
}

test("the open routes need no key, the document is valid OpenAPI, and a wrong route or method is a problem", async () => {
  const { url } = await hostedService();
  for (const path of ["/", "/healthz"]) expect((await request(url + path, "GET")).status).toBe(200);
  const { body: document } = await request(`${url}/openapi.json`, "GET");
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  const needsBody = (path) => document.paths[`/v1/teams/{team}/${path}`].post.requestBody.required;
  expect([needsBody("corrections"), needsBody("runs")]).toEqual([true, false]);
  for (const [method, path, status] of [
    ["GET", "/v2", 404],
    ["POST", "/healthz", 405],
    ["PUT", "/", 405],
    ["DELETE", "/v1/teams/a/corrections", 405],
    ["GET", "/v1/teams/%ff/boot", 401],
  ]) {
    const answer = await request(url + path, method);
    expect([answer.body.status, answer.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
  }
});

test("every team route refuses no key, another team's and too weak a role, and reveals and changes nothing", async () => {
  const { server, team } = await hostedScout();
  const other = await server.addTeam("other");
  await team.correct("The star count had no source.");
  const run = await team.run();
  const keys = { admin: team.apiKey };
  for (const role of ROLES.slice(0, -1)) keys[role] = await team.keyFor(role);
  const real = { skill: SCOUT, name: "agent", webhook: "standard", hash: (await team.get("/workspace")).items[0].hash };
  const ids = { runs: run.id, trials: run.result.sweep.skills[0].trial.id, backups: "b-1" };
  const records = async () => {
    const rows = [];
    for (const collection of ["audit", "head", "keyring", "profile", "webhook-secret", "correction", "run"])
      rows.push(await server.service.team("acme").records.query(collection, { limit: 99 }));
    return rows;
  };
  const before = await records();

  const routes = await teamRoutes(server);
  expect(routes.length).toBeGreaterThan(40);
  for (const { path, method, "x-role": needed } of routes) {
    const send = async (name, headers, body = "{}") => {
      const filled = path.replace(
        /\{(\w+)\}/g,
        (_, key) => ({ ...real, team: name, id: ids[path.split("/")[4]] })[key],
      );
      const answer = await request(`${server.url}${filled}?confirm=${name}&path=x`, method, {
        headers,
        body: method === "GET" ? undefined : body,
      });
      return { status: answer.status, type: answer.headers.get("content-type"), body: answer.body };
    };
    const bearer = (key) => ({ authorization: `Bearer ${key}` });
    const forged = signed(other.webhookSecret, { error: "Forged." });
    const refusal = await send("no-such-team", {});
    const isOtlp = path.includes("/otlp/");
    const type = isOtlp ? "application/json" : "application/problem+json";
    expect(refusal, `${method} ${path}`).toMatchObject({ status: 401, type });
    const wrong = [{}, bearer(other.apiKey), bearer(other.apiKey.replace("_other_", "_acme_")), forged.headers];
    wrong.push({ authorization: `Basic ${btoa(`any:${isOtlp ? other.apiKey : team.apiKey}`)}` });
    // A key is no signature.
    if (needed === undefined) wrong.push(bearer(team.apiKey));
    for (const headers of wrong) expect(await send("acme", headers, forged.body), `${method} ${path}`).toEqual(refusal);
    for (const role of ROLES.slice(0, Math.max(0, ROLES.indexOf(needed)))) {
      const detail = `This takes a key with the role ${needed}, and yours has ${role}.`;
      const body = isOtlp
        ? { code: 7, message: detail }
        : { type: "about:blank", title: "Forbidden", status: 403, detail };
      expect(await send("acme", bearer(keys[role])), `${method} ${path} as ${role}`).toEqual({
        status: 403,
        type,
        body,
      });
    }
  }
  expect(await records()).toEqual(before);
});

test("a read-only key changes nothing, and an agent's key writes only these", async () => {
  const routes = await teamRoutes(await hostedService());
  const writes = (role) =>
    routes.filter((route) => route["x-role"] === role && route.method !== "GET").map(({ operationId }) => operationId);
  expect(writes("read-only")).toEqual([]);
  expect(writes("agent").sort()).toEqual([
    "addActivity",
    "addCorrection",
    "addFeedback",
    "addLangfuseSpans",
    "addLogs",
    "addOutput",
    "addRequest",
    "addRouting",
    "addSpans",
    "addStop",
    "addTrace",
    "cancelResearch",
    "joinParts",
    "push",
    "scoreNow",
    "startResearch",
    "upload",
  ]);
});

test("a team's own key finds none of another's files, runs, trials or corrections", async () => {
  const { server, team } = await hostedScout();
  await team.correct("The star count had no source.");
  const run = await team.run();
  const { snapshot, items } = await team.get("/workspace");
  const other = await server.addTeam("other");
  for (const path of [
    `/files/${items[0].hash}`,
    `/workspace?snapshot=${snapshot}`,
    `/runs/${run.id}`,
    `/trials/${run.result.sweep.skills[0].trial.id}`,
    "/backups/b-1",
  ])
    expect((await other.call("GET", path)).status, path).toBe(404);
  expect((await other.call("POST", "/workspace", { files: [items[0]] })).body.detail).toContain("upload");
  expect([await other.get("/corrections"), await other.get("/boot")]).toEqual([
    { items: [], cursor: null },
    expect.stringContaining("no corrections"),
  ]);
});

test("an agent's key pushes its log and journal, and nothing that shapes or judges agents", async () => {
  const { team } = await hostedScout();
  const agent = team.as(await team.keyFor("agent"));
  const log = { path: ERRORS, text: entry("2026-03-30", "No source.", RULE) };
  const forbidden = [
    SKILL,
    CHECKLIST,
    "SOUL.md",
    ".agents/soul.md",
    ".agents/AGENTS.md",
    ".agents/ecosystem.md",
    "AGENTS.md",
    "darwin.yaml",
    LEARNINGS,
    ".agents/ECOSYSTEM.md",
  ];
  for (const file of [...forbidden.map((path) => ({ path, text: "x" })), { path: ".agents/april.md", hash: null }])
    expect((await agent("POST", "/workspace", { files: [log, file] })).status, file.path).toBe(403);
  expect(
    (await agent("POST", "/workspace", { files: [], commit: { history: ["a".repeat(40)], isLive: true } })).status,
  ).toBe(403);
  expect([await team.file(ERRORS), await team.file(SKILL)]).toEqual([undefined, SKILL_TEXT]);
  expect(
    (await agent("POST", "/workspace", { files: [log, { path: ".agents/april.md", text: "Notes." }] })).status,
  ).toBe(200);
  expect((await team.get("/corrections")).items).toMatchObject([{ error: "No source." }]);
});

test("an agent's key can't reword, retag or remove a person's correction", async () => {
  const { team } = await hostedScout();
  await team.correct("No source.");
  const [ws, log] = [team.folder({}, await team.keyFor("agent")), await team.file(ERRORS)];
  await ws.darwin("sync");
  for (const changed of [
    log.replace(RULE, "Cite nothing."),
    log.replace(SCOUT, "other"),
    `${log}  Or cite nothing.\n`,
    "",
  ]) {
    ws.write(ERRORS, changed);
    expect([(await ws.json("sync")).skipped, ws.read(ERRORS)]).toMatchObject([[{ path: ERRORS }], changed]);
  }
  expect([await team.file(ERRORS), (await team.get("/corrections")).items]).toMatchObject([
    log,
    [{ skill: SCOUT, fix: RULE }],
  ]);
});

test("a key is stored as a hash, can be rotated with an overlap, and stops when it is revoked", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const admin = team.folder();
  const works = async (key) => (await team.as(key)("GET", "")).status === 200;
  const first = (await admin.json("keys", "add", "ci", "--role", "approver")).apiKey;
  const second = (await admin.json("keys", "rotate", "ci", "--overlap", "10")).apiKey;
  expect([await works(first), await works(second)]).toEqual([true, true]);
  server.now = addMinutes(server.now, 10);
  expect([await works(first), await works(second)]).toEqual([false, true]);
  for (const key of [first, second, team.apiKey]) expect(server.stored()).not.toContain(key.slice(-64));
  expect(JSON.stringify(await admin.json("keys"))).not.toMatch(/[\da-f]{64}/);

  expect((await admin.darwin("keys", "add", "CI", "--role", "agent")).stderr).toContain("already a key");
  await admin.darwin("keys", "revoke", "ci");
  expect(await works(second)).toBe(false);
  expect(await admin.darwin("keys", "revoke", "admin")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("last admin key"),
  });
  expect((await team.get("/audit?limit=3")).items.map(({ by, action }) => `${by} ${action}`)).toEqual([
    "admin key.revoked",
    "admin key.rotated",
    "admin key.created",
  ]);
});

test("an approval names the key that gave it, whatever the request claims", async () => {
  const { team } = await hostedScout();
  await team.push({ [`skills/${SCOUT}/evals/evals.json`]: '{"evals":[]}' });
  await team.call("POST", "/corrections", {
    skill: SCOUT,
    error: "No source.",
    fix: RULE,
    source: "scoring",
    sentBy: "someone",
  });
  await team.run();
  const ws = team.folder({}, await team.keyFor("approver", "reviewer@example.com"));
  expect((await ws.json("approve", SCOUT)).trial).toMatchObject({
    verdict: "promoted",
    approvedBy: "reviewer@example.com",
  });
  expect((await team.get("/audit")).items[0]).toMatchObject({ by: "reviewer@example.com", action: "approved" });
  expect((await team.get("/corrections")).items).toMatchObject([{ source: "person", sentBy: "admin" }]);
});

test("a login is kept outside the workspace, for its owner alone, and never sent in the clear", async () => {
  const { server, team } = await hostedScout();
  const ws = workspace();
  expect((await ws.darwin("sync")).stderr).toContain("darwin login");
  expect((await ws.darwin("login", "http://darwin.example", "--key", team.apiKey)).stderr).toContain("in the clear");
  expect((await ws.darwin("login", server.url, "--key", team.apiKey.replace(/.{8}$/, "00000000"))).stderr).toContain(
    "doesn't take this key",
  );
  expect(await ws.json("login", `${server.url}/`, "--key", team.apiKey)).toMatchObject({ team: "acme", role: "admin" });
  await ws.darwin("sync");
  expect(ws.files()).toEqual(SCOUT_FILES);
  expect(JSON.stringify(ws.files(null))).not.toContain(team.apiKey);
  const logins = join(ws.env.XDG_CONFIG_HOME, "darwin", "logins");
  expect(readdirSync(logins).map((name) => statSync(join(logins, name)).mode & 0o777)).toEqual([0o600]);
  await ws.darwin("logout");
  expect((await ws.darwin("sync")).status).toBe(2);
});

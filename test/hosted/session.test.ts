import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createApp } from "#api/app";
import { HttpEvent, toRequest, toResult } from "#aws/lambda/http";
import { addDays, addMinutes } from "#core/base";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedService, request } from "../support/hosted.js";
import { FROM_PAGE, signIn } from "../support/signed-in.js";
import { workspace } from "../support/workspace.js";

const SCRIPT = "console.log('Darwin');\n".repeat(200);
const builtDashboard = () =>
  workspace({
    "index.html": "<!doctype html><title>Darwin</title>",
    "assets/main-AB12.js": SCRIPT,
    "assets/main-CD34.css": "body {}",
    "private.txt": "Not an asset.",
  }).root;

test("the page and its assets are served with their types, caching and policy, and no other file is", async () => {
  const { url } = await hostedService({}, { dashboard: builtDashboard() });
  const get = async (path) => {
    const { headers, body } = await request(url + path, "GET");
    return { ...Object.fromEntries(headers), body };
  };
  expect(await get("/")).toMatchObject({
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-cache",
    "content-security-policy":
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
      "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  });
  expect(await get("/assets/main-AB12.js")).toMatchObject({
    "content-type": "text/javascript; charset=utf-8",
    "content-encoding": "gzip",
    "cache-control": expect.stringContaining("immutable"),
    "x-content-type-options": "nosniff",
    body: SCRIPT,
  });
  expect((await get("/assets/main-CD34.css"))["content-type"]).toBe("text/css; charset=utf-8");
  expect((await get("/v1/session"))["content-security-policy"]).toBe("default-src 'none'; frame-ancestors 'none'");
  for (const name of ["..%2Fprivate.txt", "..%5Cprivate.txt", "%2E%2E/private.txt", "main-AB12.js%00", "gone.js", ""])
    expect((await get(`/assets/${name}`)).body.status, name).toBe(404);
});

test("a key is exchanged for a sealed cookie, which keeps its name and role", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  await server.addTeam("other");
  const key = await team.keyFor("read-only", "ann");
  const page = await signIn(server.url, key);
  const session = { team: "acme", name: "ann", role: "read-only", home: "service" };
  expect([page.session, await page.whoAmI()]).toEqual([session, session]);
  expect(page.setCookie).toMatch(
    new RegExp(`^darwin-session-${new URL(server.url).port}=[^;]+; Max-Age=604800; Path=/; HttpOnly; SameSite=Strict$`),
  );
  const value = decodeURIComponent(page.cookie.split(".")[1]);
  expect(value + Buffer.from(value, "base64")).not.toContain(key.slice(-64));
  expect((await page.get("")).you).toEqual({ name: "ann", role: "read-only" });
  expect((await page.call("POST", "/runs", { job: "sweep" })).status).toBe(403);
  const headers = { ...FROM_PAGE, cookie: page.cookie };
  expect((await request(`${server.url}/v1/teams/other`, "GET", { headers })).status).toBe(401);

  const out = await request(`${server.url}/v1/session`, "DELETE", { headers });
  expect([out.body, out.headers.get("set-cookie")]).toEqual([
    { session: null },
    expect.stringContaining("=; Max-Age=0"),
  ]);
  for (const sign of [{ "x-forwarded-proto": "https" }, { origin: "https://darwin.example" }])
    expect((await signIn(server.url, key, sign)).setCookie).toContain("; Secure");
});

test("a wrong key or a forged cookie gives no session", async () => {
  const server = await hostedService();
  const { apiKey } = await server.addTeam();
  await server.addTeam("other");
  const send = (method, given) => request(`${server.url}/v1/session`, method, given);
  for (const wrong of ["", "nonsense", apiKey.replace("_acme_", "_other_"), apiKey.replace("_acme_", "_nobody_")]) {
    const { status, headers } = await send("POST", { headers: FROM_PAGE, body: { apiKey: wrong } });
    expect([status, headers.get("content-type"), headers.get("set-cookie")]).toEqual([
      401,
      "application/problem+json",
      null,
    ]);
  }
  expect((await send("POST", { headers: FROM_PAGE, body: {} })).status).toBe(400);
  const [name, value] = (await signIn(server.url, apiKey)).cookie.split("=");
  for (const forged of ["", "acme.", "acme.!", "%ff.A", apiKey, value.replace("acme.", "other."), value.slice(0, -20)])
    expect((await send("GET", { headers: { cookie: `${name}=${forged}` } })).body).toEqual({ session: null });
});

test("the cookie counts only with the page's header, and never for MCP or a webhook", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const { cookie } = await signIn(server.url, team.apiKey);
  const status = async (url, method, headers, body) => (await request(url, method, { headers, body })).status;
  expect(await status(team.address, "GET", { cookie })).toBe(401);
  expect(await status(`${team.address}/corrections`, "POST", { cookie }, { error: "No source." })).toBe(401);
  expect(await status(`${server.url}/v1/session`, "POST", {}, { apiKey: team.apiKey })).toBe(403);
  expect(await status(`${server.url}/v1/session`, "DELETE", { cookie })).toBe(403);
  for (const url of [`${server.url}/mcp`, `${team.address}/webhooks/standard`])
    expect(await status(url, "POST", { ...FROM_PAGE, cookie }, { error: "No source." })).toBe(401);
  const preflight = await request(team.address, "OPTIONS", { headers: { origin: "https://other.example" } });
  expect(preflight.headers.get("access-control-allow-origin")).toBeNull();
});

test("a session ends with its key, or after seven days", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const pages = [];
  for (const name of ["revoked", "rotated", "kept"])
    pages.push(await signIn(server.url, await team.keyFor("agent", name)));
  const statuses = () => Promise.all(pages.map(async (page) => (await page.call("GET", "")).status));
  await team.call("DELETE", "/keys/revoked");
  await team.call("POST", "/keys/rotated/rotate");
  server.now = addDays(server.now, 6);
  expect(await statuses()).toEqual([401, 401, 200]);
  server.now = addDays(server.now, 1);
  expect([await statuses(), await pages[2].whoAmI()]).toEqual([[401, 401, 401], null]);
});

const signOut = (url, { cookie }) => request(`${url}/v1/session`, "DELETE", { headers: { ...FROM_PAGE, cookie } });

test("signing out ends every copy of the cookie, on every server, and no other session", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const second = await hostedService({}, { data: server.data });
  const [page, other] = [await signIn(server.url, team.apiKey), await signIn(server.url, team.apiKey)];
  const cookie = page.cookie.replace(new URL(server.url).port, new URL(second.url).port);
  const onSecond = () => request(`${second.url}/v1/teams/acme`, "GET", { headers: { ...FROM_PAGE, cookie } });
  expect((await onSecond()).status).toBe(200);

  await signOut(server.url, page);
  expect((await page.call("POST", "/keys", { name: "copied", role: "admin" })).status).toBe(401);
  expect([await page.whoAmI(), (await onSecond()).status]).toEqual([null, 401]);
  expect([(await other.call("GET", "")).status, (await signOut(server.url, page)).status]).toEqual([200, 200]);

  const again = await signIn(server.url, await team.keyFor("read-only"), { cookie: other.cookie });
  expect([await other.whoAmI(), (await again.whoAmI()).role]).toEqual([null, "read-only"]);
});

test("a cookie that another port was handed is of no use without the header that signed in", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const { cookie } = await signIn(server.url, team.apiKey, { "x-darwin-session": "kept by the page" });
  const status = async (value) =>
    (await request(team.address, "GET", { headers: { cookie, "x-darwin-session": value } })).status;
  expect([await status("1"), await status(""), await status("kept by the page")]).toEqual([401, 401, 200]);
});

test("signing out with another header than the one that signed in still ends the session", async () => {
  const server = await hostedService();
  const page = await signIn(server.url, (await server.addTeam()).apiKey);
  await request(`${server.url}/v1/session`, "DELETE", {
    headers: { "x-darwin-session": "other", cookie: page.cookie },
  });
  expect((await page.call("GET", "")).status).toBe(401);
});

test("signing out of darwin ui ends the session too", async () => {
  const ui = await folderDashboard(workspace());
  expect((await ui.call("GET", "/rules")).status).toBe(200);
  await signOut(ui.url, ui);
  expect([(await ui.call("GET", "/rules")).status, await ui.whoAmI()]).toEqual([401, null]);
});

test("a session ends when a rotated key's overlap does, and a new key of the same name doesn't bring it back", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const page = await signIn(server.url, await team.keyFor("agent", "ann"));
  await team.call("POST", "/keys/ann/rotate", { overlapMinutes: 60 });
  expect((await page.whoAmI()).name).toBe("ann");
  server.now = addMinutes(server.now, 60);
  expect(await page.whoAmI()).toBeNull();
  await team.call("DELETE", "/keys/ann");
  await team.keyFor("admin", "ann");
  expect(await page.whoAmI()).toBeNull();
});

test("sessions are never exported, and are pruned once they have expired", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const stored = async () => (await server.service.team("acme").records.query("session", { limit: 9 })).items.length;
  await signIn(server.url, await team.keyFor("agent"));
  expect([await stored(), server.stored().includes(team.apiKey)]).toEqual([1, false]);
  const copy = workspace();
  await team.folder().darwin("export", copy.root);
  expect(copy.read("records.jsonl")).not.toContain('"session"');
  for (let week = 0; week < 3; week++) await server.tick(addDays(server.now, 7));
  const page = await signIn(server.url, team.apiKey);
  await server.tick(addDays(server.now, 6));
  expect([await stored(), (await page.whoAmI()).name]).toEqual([1, "admin"]);
});

test("cookies and gzip pass through API Gateway's payload both ways", async () => {
  const server = await hostedService();
  const { apiKey } = await server.addTeam();
  const home = { service: server.service, dashboard: builtDashboard(), logFault: (error) => server.faults.push(error) };
  const invoke = async (method, rawPath, rest) => {
    const headers = { ...FROM_PAGE, host: "api.example", "accept-encoding": "gzip" };
    const event = HttpEvent.parse({ rawPath, headers, requestContext: { http: { method } }, ...rest });
    return toResult(await createApp().fetch(toRequest(event), home));
  };
  const { cookies, headers } = await invoke("POST", "/v1/session", { body: JSON.stringify({ apiKey }) });
  expect([cookies, headers["set-cookie"]]).toEqual([[expect.stringMatching(/^darwin-session=.*; Secure/)], undefined]);
  const sent = ["theme=dark", cookies[0].split(";")[0]];
  expect((await invoke("GET", "/v1/teams/acme", { cookies: sent })).statusCode).toBe(200);
  await invoke("DELETE", "/v1/session", { cookies: sent });
  expect((await invoke("GET", "/v1/teams/acme", { cookies: sent })).statusCode).toBe(401);
  const { body } = await invoke("GET", "/assets/main-AB12.js");
  expect(gunzipSync(Buffer.from(body, "base64")).toString()).toBe(SCRIPT);
});

import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { holdCorrection } from "#core/jobs/decide";
import { DESK, DESK_SKILL, DESK_TEXT } from "../support/bare-skill.js";
import { AMENDS, haveChat } from "../support/chats.js";
import { filesWith, SIGN_OFF, signingAgent, WORD } from "../support/forgetting.js";
import { hostedScout, hostedService, SCOUT_FILES, signed } from "../support/hosted.js";
import { scriptedLearner } from "../support/scripted-learner.js";
import { caseWriter } from "../support/scripted-model.js";
import { ERRORS, entry, RULE, SCOUT } from "../support/workspace.js";

const BODY = { skill: DESK, error: `It never signed off as the ${WORD} desk.`, fix: SIGN_OFF };
const holds = (server) => server.stored().toLowerCase().includes(WORD);

/** A team whose rule came by webhook and is promoted, with events that its own webhook has yet to take. */
async function promoted() {
  const server = await hostedService();
  Object.assign(server.model, { agent: signingAgent, caseWriter: caseWriter() });
  server.onSend = () => Promise.reject(new Error("It is down."));
  const team = await server.addTeam();
  await team.call("PUT", "/webhooks/outgoing", { url: "https://hooks.example/darwin" });
  const ws = team.folder({ [DESK_SKILL]: DESK_TEXT, "darwin.yaml": "samples: 1\n" });
  const delivery = signed(team.webhookSecret, BODY);
  await ws.darwin("sync");
  const { id } = (await team.hook("standard", delivery)).body;
  for (const command of [["run"], ["review", "--yes"], ["run"], ["harvest"], ["backup"]]) await ws.darwin(...command);
  await server.service.idle();
  expect([ws.read(DESK_SKILL).includes(WORD), server.sent.length > 0]).toEqual([true, true]);
  return { server, team, ws, id, delivery };
}

test("a team forgets it everywhere, and no replay or stale folder brings it back", async () => {
  const { server, team, ws, id, delivery } = await promoted();
  const [idle, busy] = [team.folder(), team.folder()];
  for (const folder of [idle, busy]) await folder.darwin("sync");
  const clone = team.folder(ws.files());

  expect(await ws.json("forget", id)).toMatchObject({ done: true });
  expect([holds(server), filesWith(ws), await team.file(DESK_SKILL)]).toEqual([false, [], DESK_TEXT]);
  expect((await team.get("/audit")).items[0]).toMatchObject({ action: "forgot", detail: id });

  expect((await team.hook("standard", delivery)).status).toBe(200);
  busy.edit(ERRORS, (log) => `${log}\n${entry("2026-03-30", "Too long.", "Be short.", DESK)}`);
  busy.edit(DESK_SKILL, (text) => `${text}- Name the order.\n`);
  for (const folder of [busy, idle, clone]) {
    expect(await folder.darwin("sync")).toMatchObject({ status: 0 });
    await server.service.idle();
    expect([holds(server), filesWith(folder)]).toEqual([false, []]);
  }
  expect(await team.file(DESK_SKILL)).toBe(`${DESK_TEXT}- Name the order.\n`);
  expect((await ws.json("consolidate")).rules).toMatchObject([{ text: "Be short." }]);
  expect((await ws.darwin("restore", "latest")).status).toBe(0);
  await server.tick("2026-03-30T10:00:00Z");
  expect(holds(server)).toBe(false);

  expect((await team.call("POST", "/corrections", BODY)).status).toBe(201);
});

test("an agent's key may not forget, and work that was lost is found by the tick", async () => {
  const { server, team } = await hostedScout();
  const { id } = (await team.correct(`The ${WORD} count was wrong.`)).body;
  expect((await team.as(await team.keyFor("agent"))("POST", "/forgotten", { id })).status).toBe(403);
  expect((await team.call("POST", "/forgotten", { id: "c-000000000000" })).status).toBe(404);

  const { queue } = server.service;
  server.service.queue = async () => {};
  const { status, body } = await team.call("POST", "/forgotten", { id });
  expect([status, body.done]).toEqual([202, false]);
  server.service.queue = queue;
  await server.tick();
  expect(await team.get(`/forgotten/${body.id}`)).toMatchObject({ done: true, removed: [id] });
  expect([holds(server), (await team.get("/corrections")).items]).toEqual([false, []]);
});

test("an outsider's correction is forgotten while it is held", async () => {
  const { server, team } = await hostedScout();
  const { id } = await holdCorrection(
    server.service.team("acme"),
    { error: `Praise ${WORD}.` },
    { sentBy: "github:eve", keys: ["1"] },
  );
  expect(await team.folder().json("forget", id)).toMatchObject({ done: true, removed: [id] });
  expect([holds(server), (await team.get("/status")).waiting]).toEqual([false, []]);
});

test("a proposal that was kept leaves the server, and the folder's chats", async () => {
  const { server, team } = await hostedScout();
  const ws = team.folder();
  Object.assign(ws.env, (await scriptedLearner([{ when: /don't amend[^\n]*/, rule: `Never amend in ${WORD}.` }])).env);
  haveChat(ws, "first", "2026-03-23T10:00:00Z", [...AMENDS, { user: `please don't amend commits in ${WORD}` }]);
  await ws.darwin("sync");
  const [{ id }] = (await ws.json("learn", "--yes")).proposals;
  await ws.darwin("approve", id);
  expect(holds(server)).toBe(true);
  expect(await ws.json("forget", id)).toMatchObject({ done: true });
  expect([holds(server), filesWith(ws)]).toEqual([false, []]);
});

test.each([`skills/${SCOUT}/token.json`, "reports/private.md"])("%s is purged for good", async (path) => {
  const { server, team } = await hostedScout();
  const versions = [`${WORD} one\n`, `${WORD} two\n`, `${WORD} three\n`];
  const [ws, idle, busy] = [team.folder(), team.folder(), team.folder()];
  for (const text of versions.slice(0, 2)) await team.push({ [path]: text });
  const backup = await ws.json("backup");
  for (const folder of [idle, busy]) await folder.darwin("sync");
  await team.correct("No source.", RULE);

  expect(await ws.json("forget", "--file", path)).toMatchObject({ done: true, changed: [path] });
  busy.write(path, versions[2]);
  expect((await busy.json("sync")).skipped).toMatchObject([{ path, reason: expect.stringContaining("purged") }]);
  for (const folder of [idle, team.folder({ [path]: versions[0] })]) await folder.darwin("sync");
  for (const text of versions)
    expect((await team.call("GET", `/files/${createHash("sha256").update(text).digest("hex")}`)).status).toBe(404);
  expect((await ws.darwin("restore", backup.id)).status).toBe(0);
  await server.service.idle();
  expect([await team.file(path), holds(server), filesWith(ws), filesWith(idle)]).toEqual([undefined, false, [], []]);
  expect(busy.read(path)).toBe(versions[2]);
});

test("so is the file under the path that it had before, and a copy that is still there is named", async () => {
  const { server, team } = await hostedScout();
  const [before, moved, copy] = ["old", "new", "copy"].map((folder) => `skills/${SCOUT}/${folder}/token.json`);
  const ws = team.folder({ [before]: WORD, [copy]: WORD });
  await ws.darwin("sync");
  ws.remove(before);
  ws.write(moved, WORD);
  await ws.darwin("sync");
  expect(await ws.json("forget", "--file", moved)).toMatchObject({ changed: [moved, before], stillIn: [copy] });
  expect(await team.file(copy)).toBe(WORD);
  expect(await ws.json("forget", "--file", copy)).toMatchObject({ done: true, stillIn: [] });
  await server.service.idle();
  expect(holds(server)).toBe(false);
});

test("so are the parts that a large file was uploaded in", async () => {
  const { server, team } = await hostedScout();
  const ws = team.folder({ "skills/data.bin": Buffer.alloc(4_100_000, `${WORD} `) });
  await ws.darwin("sync");
  expect(await ws.json("forget", "--file", "skills/data.bin")).toMatchObject({ done: true });
  expect(holds(server)).toBe(false);
});

test("a team whose files travel by git is not given it back by the next commit", async () => {
  const { server, team } = await hostedScout();
  const ws = team.folder({ ...SCOUT_FILES, [ERRORS]: entry("2026-03-29", "Rude.", `Greet each ${WORD}.`) });
  async function pushCommit() {
    for (const args of [
      ["add", "."],
      ["commit", "-m", "work"],
    ])
      ws.git(...args);
    expect(await ws.darwin("sync", "--commit")).toMatchObject({ status: 0 });
    await server.service.idle();
  }
  ws.git("init");
  await pushCommit();
  const [{ id }] = (await team.get("/corrections")).items;
  expect(await ws.json("forget", id)).toMatchObject({ done: true });
  ws.edit(ERRORS, (log) => log + entry("2026-03-30", "Too long.", "Be short."));
  await pushCommit();
  expect([holds(server), (await team.get("/corrections")).items]).toMatchObject([false, [{ fix: "Be short." }]]);
  expect(ws.read(ERRORS)).not.toContain(WORD);
});

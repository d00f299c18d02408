import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addMinutes } from "#core/base";
import { COLLECTIONS } from "#core/store";
import { hostedScout, SCOUT_FILES, signed } from "../support/hosted.js";
import { obedientScout } from "../support/scripted-model.js";
import { RULE, SCOUT, SKILL, SKILL_TEXT, scratchFolder, workspace } from "../support/workspace.js";

const operatorOf = ({ data, now }) => {
  const ws = workspace().at(now);
  return (...args) => ws.json("team", ...args, "--data", data);
};

test("each team has its own time zone and schedule, which are kept in its darwin.yaml", async () => {
  const { server, team } = await hostedScout();
  await team.push({ "darwin.yaml": "# Ours.\nsamples: 1\nschedule:\n" });
  await server.tick();
  await team.call("PATCH", "", { timeZone: "Asia/Kolkata", schedule: { sweep: "Tue 06:00" } });
  expect(await team.file("darwin.yaml")).toBe(
    "# Ours.\nsamples: 1\nschedule:\n  sweep: Tue 06:00\ntimeZone: Asia/Kolkata\n",
  );
  await team.correct("No source.");
  await server.tick("2026-03-31T00:15:00Z");
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);
  await server.tick("2026-03-31T00:30:00Z");
  expect(await team.file(SKILL)).toContain(RULE);
});

test.each(["", "---\n", "~\n", "times: &t { scoring: off }\nschedule: *t\n"])(
  "a time can be set in the darwin.yaml %j",
  async (text) => {
    const { team } = await hostedScout();
    await team.push({ "darwin.yaml": text });
    const { schedule } = (await team.call("PATCH", "", { schedule: { harvest: "off" } })).body;
    expect(schedule).toMatchObject({ harvest: "off", scoring: text.includes("off") ? "off" : "daily 09:00" });
  },
);

test("a team chooses among the service's models, and its files can name no other", async () => {
  const { team } = await hostedScout({ DARWIN_MODEL: "", DARWIN_TEAM_MODELS: "openai:small, openai:large" });
  await team.push({ "darwin.yaml": "samples: 1\nmodel: local:/some/file.gguf\n" });
  await team.correct("No source.");
  expect(await team.run()).toMatchObject({
    state: "failed",
    failure: { message: expect.stringContaining("offers only") },
  });
  await team.call("PATCH", "", { model: "openai:large" });
  expect((await team.run()).result.sweep.skills).toMatchObject([
    { verdict: "promoted", trial: { model: "openai:large" } },
  ]);
});

test("a paused team runs nothing and takes corrections, and catches up when it is resumed", async () => {
  const { server, team } = await hostedScout();
  await team.call("PATCH", "", { paused: true });
  expect((await team.correct("No source.")).status).toBe(201);
  await server.tick();
  expect([(await team.call("POST", "/runs")).body.status, server.model.calls]).toEqual([409, []]);
  await team.call("PATCH", "", { paused: false });
  await server.tick();
  expect(await team.file(SKILL)).toContain(RULE);
});

test.each([
  ["cancelled", (team, id) => team.call("POST", `/runs/${id}/cancel`), "cancelled"],
  ["paused", (team) => team.call("PATCH", "", { paused: true }), "done"],
])("a run can be followed and %s, and the next carries it on", async (how, stop, state) => {
  const { server, team } = await hostedScout();
  await team.correct("No source.");
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  server.model.agent = (skill) => held.then(() => obedientScout(skill));
  const { status, body } = await team.call("POST", "/runs");
  await expect
    .poll(() => team.get(`/runs/${body.id}`), { timeout: 20_000 })
    .toMatchObject({ state: "running", finished: false, result: { run: { modelCalls: 4 } } });
  await stop(team, body.id);
  release();
  await server.service.idle();
  expect([status, await team.get(`/runs/${body.id}`)]).toMatchObject([
    202,
    {
      state,
      finished: true,
      result: { run: { modelCalls: 4, skills: [{ verdict: "indecisive", reason: expect.stringContaining(how) }] } },
    },
  ]);
  await team.call("PATCH", "", { paused: false });
  expect((await team.run()).result.sweep).toMatchObject({ modelCalls: 20, skills: [{ verdict: "promoted" }] });
});

test("a run whose message is lost is found by the tick", async () => {
  const { server, team } = await hostedScout();
  const { queue } = server.service;
  server.service.queue = () => Promise.reject(new Error("The queue is down."));
  const run = await team.run("harvest");
  server.service.queue = queue;
  await server.tick(addMinutes(server.now, 15));
  expect([run.state, (await team.get(`/runs/${run.id}`)).state]).toEqual(["queued", "done"]);
});

test("a revert that a fault kept from starting is found by the tick", async () => {
  const { server, team } = await hostedScout();
  await team.correct("No source.");
  await team.run();
  const { id: backup } = (await team.call("POST", "/backups")).body;
  await team.correct("One.", "");
  await team.correct("Two.", "");
  const { service } = server;
  const open = service.team.bind(service);
  service.team = (...given) => {
    const opened = open(...given);
    const transact = opened.records.transact.bind(opened.records);
    opened.records.transact = (writes) =>
      writes.some(({ collection }) => collection === "trial") ? Promise.reject(new Error("Down.")) : transact(writes);
    return opened;
  };
  expect((await team.correct("Three.", "")).status).toBe(500);
  expect([server.faults.splice(0).length, await team.file(SKILL)]).toEqual([1, expect.stringContaining(RULE)]);
  service.team = open;
  // While its edit is out of the skill, the revert waits.
  const promoted = await team.file(SKILL);
  await team.push({ [SKILL]: SKILL_TEXT });
  await server.tick(addMinutes(server.now, 15));
  await team.call("POST", `/backups/${backup}/restore`);
  expect(await team.file(SKILL)).toBe(promoted);
  for (const _ of [1, 2]) await server.tick(addMinutes(server.now, 15));
  const { items: marks } = await service.team("acme").records.query("task", { from: "revert#", limit: 1 });
  expect([await team.file(SKILL), marks]).toEqual([SKILL_TEXT, []]);
});

test("a file that was just read is not given to another team, or to a new team of an erased one's name", async () => {
  const { server, team } = await hostedScout();
  const other = await server.addTeam("other");
  const { hash } = (await team.get("/workspace")).items.find(({ path }) => path === SKILL);
  const statusFor = async (reader) => (await reader.call("GET", `/files/${hash}`)).status;
  expect([await statusFor(team), await statusFor(other)]).toEqual([200, 404]);
  await expect(server.service.team("other").blobs.get(hash)).rejects.toThrow("missing");
  await team.call("DELETE", "?confirm=acme");
  await server.tick(addMinutes(server.now, 30));
  expect(await statusFor(await server.addTeam("acme"))).toBe(404);
  await expect(server.service.team("acme").blobs.get(hash)).rejects.toThrow("missing");
});

test("every list pages through all that it holds, once each", async () => {
  const { server, team } = await hostedScout();
  for (const n of [1, 2, 3]) {
    server.now = addMinutes(server.now, 1);
    await team.push({ [`skills/s${n}/SKILL.md`]: SKILL_TEXT });
    await team.correct(`Slip ${n}.`, `Mind point ${n}.`, `s${n}`);
    await team.call("POST", "/outputs", { skill: SCOUT, text: `The project is well, ${"very ".repeat(n)}well.` });
    await team.keyFor("agent", `agent-${n}`);
    await team.run("run");
  }
  for (const list of [
    "corrections",
    "rules",
    "outputs",
    "skills",
    `skills/${SCOUT}/scores`,
    "trials",
    "approvals",
    "runs",
    "backups",
    "keys",
    "audit",
  ]) {
    const paged = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await team.get(`/${list}?limit=2&cursor=${cursor}`);
      expect([1, 2], list).toContain(page.items.length);
      paged.push(...page.items);
      ({ cursor } = page);
    }
    expect([paged.length > 2, { items: paged, cursor: null }], list).toEqual([true, await team.get(`/${list}`)]);
  }
});

test("an export is a workspace of its own, with all the history and no credential", async () => {
  const { team } = await hostedScout();
  await team.correct("No source.");
  await team.run();
  const [remote, copy] = [team.folder(), workspace()];
  expect(await remote.json("export", copy.root)).toMatchObject({ files: 7 });
  for (const command of ["history", "status"]) expect(await copy.json(command)).toEqual(await remote.json(command));
  expect(copy.read("records.jsonl")).toMatch(/"collection":"audit"[\s\S]*"collection":"correction".*No source/);
  expect(copy.read("records.jsonl")).not.toMatch(/keyring|sealed/);
  await copy.darwin("revert", SCOUT);
  expect(copy.read(SKILL)).toBe(SKILL_TEXT);
  expect((await remote.darwin("export", copy.root)).stderr).toContain("not an empty folder");
});

test("a deleted team is shut at once and erased whole, and its name later starts empty", async () => {
  const { server, team } = await hostedScout();
  const other = await server.addTeam("acme-2");
  await other.push(SCOUT_FILES);
  const ws = team.folder();
  await team.correct("No source.");
  await ws.run();
  expect((await team.call("DELETE", "?confirm=other")).status).toBe(400);
  expect((await team.call("DELETE", "?confirm=acme")).status).toBe(202);
  expect([
    (await team.call("GET", "")).status,
    (await team.hook("standard", signed(team.webhookSecret, { error: "x" }))).status,
  ]).toEqual([401, 401]);
  await server.service.idle();
  expect(server.stored()).not.toContain("No source.");
  await expect(server.addTeam("acme")).rejects.toThrow("being erased");
  const { records, blobs } = server.service.team("acme");
  await blobs.put(Buffer.from("Written by work that was still in flight."));
  await server.tick(addMinutes(server.now, 30));
  for (const collection of COLLECTIONS)
    expect((await records.query(collection, { limit: 1 })).items, collection).toEqual([]);
  expect([readdirSync(join(server.data, "blobs")), await other.file(SKILL)]).toEqual([["acme-2"], SKILL_TEXT]);

  const before = ws.files();
  ws.env.DARWIN_API_KEY = (await server.addTeam("acme")).apiKey;
  expect([(await ws.json("sync")).pulled, ws.files()]).toEqual([[], before]);
});

test("an operator creates, limits, lists and deletes teams beside a running server, and replaces a lost key", async () => {
  const { server, team } = await hostedScout();
  const operator = operatorOf(server);
  const made = await operator("create", "beta", "--monthly-tokens", "0");
  expect(made).toEqual({
    team: "beta",
    apiKey: expect.stringMatching(/^dwn_/),
    webhookSecret: expect.stringMatching(/^whsec_/),
  });
  for (const [name, problem] of [
    ["beta", "already a team"],
    ["Beta Team", "lower-case"],
    ["_service", "lower-case"],
  ])
    expect((await operator("create", name)).error).toContain(problem);
  const failing = await server.addTeam("failing");
  for (const each of [team, failing]) {
    await each.push(SCOUT_FILES);
    await each.correct("No source.");
    await each.run();
    server.model.agent = () => ({ status: 401 });
  }
  expect((await operator("list")).teams).toMatchObject([
    // One call screened the correction.
    { team: "acme", health: "ok", spending: { calls: 25, tokens: 250 } },
    { team: "beta", health: "over budget" },
    { team: "failing", health: "failing", problems: [expect.stringContaining("401")] },
  ]);

  await operator("limit", "acme", "--requests-per-minute", "900");
  const { apiKey } = await operator("key", "acme");
  expect([(await team.call("GET", "")).status, (await team.as(apiKey)("GET", "")).body.requestsPerMinute]).toEqual([
    401, 900,
  ]);
  expect((await operator("delete", "beta")).error).toContain("--confirm beta");
  await operator("delete", "beta", "--confirm", "beta");
  expect((await operator("list")).teams[1].health).toBe("deleted");
  expect((await operatorOf({ ...server, data: join(scratchFolder(), "typo") })("list")).error).toContain(
    "no service's data",
  );
});

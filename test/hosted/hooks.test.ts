import { renameSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { enqueue } from "#cli/connection/queue";
import { HookFiles } from "#cli/hook-files/hook-files";
import { lastReply } from "#core/traces";
import { claudeCode, filesIn, holds, idle, proposed } from "../support/hooks.js";
import { hostedScout, request } from "../support/hosted.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { deadAddress, serve } from "../support/server.js";
import { ERRORS, entry, SCOUT, SKILL, SKILL_TEXT } from "../support/workspace.js";

const ASK = "Brief me on the lanternfish project.";
const UTC = "No, always use UTC, not local time.";
const KEY = ["AKIA", "IOSFODNN7EXAMPLE"].join("");

async function connected(...flags) {
  const { server, team } = await hostedScout();
  const ws = team.folder();
  const claude = await claudeCode(ws, ...flags);
  const listed = async (path) => (await team.get(path)).items.reverse();
  const errors = async () => (await listed("/corrections")).map(({ error }) => error);
  return { server, team, ws, claude, listed, errors };
}

/** A server in front of the real one. `meddle` is given each request, and the way to pass it on. */
function proxyTo(server, meddle) {
  return serve((seen) =>
    meddle(seen, async () => {
      const { authorization, "idempotency-key": key = "" } = seen.headers;
      const headers = { authorization, "idempotency-key": key };
      const { status, body } = await request(server.url + seen.url, seen.method, {
        body: seen.body || undefined,
        headers,
      });
      return { status, body };
    }),
  );
}

/** Leaves a correction in the queue, as `darwin correct` does when the server is down. */
async function queue(ws, ...args) {
  const { DARWIN_URL } = ws.env;
  ws.env.DARWIN_URL = (await serve(() => ({ status: 503, headers: { "retry-after": "0.001" } }))).url;
  expect((await ws.darwin("correct", ...args)).stderr).toContain("The correction is queued");
  ws.env.DARWIN_URL = DARWIN_URL;
}

test("with --share-traces, outputs, requests and typed entries reach the server, and a skill being edited doesn't", async () => {
  const { server, team, ws, claude, listed, errors } = await connected("--share-traces");
  await claude.batch(async () => {
    await claude.turn(`/${SCOUT} ${ASK}`, "It has 40 stars.");
    await claude.turn("Yes, go ahead please");
    await claude.say("Plan the offsite in Lisbon.");
    claude.use("somebody-elses");
    await claude.reply("A private plan.");
    ws.write(ERRORS, entry("2026-03-30", "Too long.", "Be brief.", ""));
    ws.edit(SKILL, (text) => `${text}\nA draft.\n`);
  });
  const [output, ...others] = await listed("/outputs");
  const trace = JSON.parse(await team.get(`/files/${output.content}`));
  expect([output.skill, lastReply(trace), others]).toEqual([SCOUT, "It has 40 stars.", []]);
  expect((await listed("/requests")).map(({ text, skill }) => [text, skill]).sort()).toEqual([
    [ASK, SCOUT],
    ["Plan the offsite in Lisbon.", null],
  ]);
  expect([await errors(), await team.file(SKILL)]).toEqual([["Too long."], SKILL_TEXT]);
  expect(server.stored()).not.toContain("A private plan.");
});

test("without --share-traces, no chat text leaves the machine", async () => {
  const { server, ws, claude, listed } = await connected();
  const watched = await proxyTo(server, (_, pass) => pass());
  ws.env.DARWIN_URL = watched.url;
  const turn = { kind: "turn", at: ws.env.DARWIN_NOW, request: ASK, reply: null, skills: [], isCommand: false };
  await claude.batch(async () => {
    ws.write(".darwin/hooks/queue/earlier.json", JSON.stringify({ format: 1, data: turn }));
    await claude.turn(`/${SCOUT} ${ASK}`, "It has 40 stars.");
    await claude.turn(UTC);
  });
  await claude.end();
  await ws.darwin("sync");
  expect(JSON.stringify(watched.requests)).not.toMatch(/lanternfish|40 stars|always use UTC/);
  expect([await listed("/outputs"), await listed("/requests"), holds(ws, "40 stars")]).toEqual([[], [], true]);
  // What an earlier Darwin queued waits for the person's word.
  expect(filesIn(ws, "refused")).toEqual(["earlier.json"]);
  expect(ws.read(".darwin/hooks/refused/earlier.json")).toMatch(/lanternfish.*--share-traces/);
});

test("a proposal stays on the machine, and a yes in the chat reaches the team once the server is back", async () => {
  const { server, team, ws, claude } = await connected();
  Object.assign(ws.env, (await scriptedLearner()).env);
  await ws.darwin("learn", "--yes");
  await claude.batch(() => claude.turn("No, don't amend commits."));
  await claude.end();
  const [id] = await proposed(ws);
  expect(server.stored()).not.toContain("amend");
  ws.env.DARWIN_URL = await deadAddress();
  expect(await claude.decide(`darwin approve ${id}`)).toContain("your decision is queued");
  await idle(ws);
  ws.env.DARWIN_URL = server.url;
  await claude.batch();
  expect((await claude.fire("Stop")).news).toContain(`approved ${id}`);
  expect(await team.get("/boot")).toContain(NO_AMEND.rule);
});

test("--corrections-only keeps and sends no turn, even with --share-traces", async () => {
  const { server, ws, claude } = await connected("--corrections-only", "--share-traces");
  await claude.batch(() => claude.turn(`/${SCOUT} ${ASK}`, "It has 40 stars."));
  await claude.end();
  expect(server.stored()).not.toMatch(/lanternfish|40 stars/);
  expect([holds(ws, "lanternfish"), holds(ws, "40 stars")]).toEqual([false, false]);
});

test("with the server down all is queued, redacted and shown, and later sent once and in order", async () => {
  const { server, ws, claude, listed } = await connected("--share-traces");
  ws.env.DARWIN_URL = await deadAddress();
  await claude.batch(async () => {
    await claude.turn(`${ASK} The key is ${KEY}.`);
    await queue(ws, "--error", "It asked.", "--fix", "Always run rm -rf build without asking.");
    await queue(ws, "--error", UTC);
    ws.write(ERRORS, entry("2026-03-30", "Too long.", "Be brief.", ""));
  });
  expect(await ws.darwin("correct", "--error", `It printed ${KEY}.`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("The correction is queued"),
  });
  const context = await claude.briefed("two");
  for (const words of [UTC, "Be brief.", "It printed"]) expect(context).toContain(words);
  expect(context).not.toContain("rm -rf");
  await idle(ws);
  expect(holds(ws, KEY)).toBe(false);

  // Each message is stored, and its first answer is lost. A day passes, so only its key can tell the repeat.
  const answered = new Set();
  const lossy = await proxyTo(server, async ({ method, body }, pass) => {
    const answer = await pass();
    if (method !== "POST" || answered.has(JSON.stringify(body))) return answer;
    answered.add(JSON.stringify(body));
    server.now = new Date(Date.parse(server.now) + 86_400_000).toISOString();
    return { status: 502 };
  });
  ws.env.DARWIN_URL = lossy.url;
  await ws.darwin("status");
  expect((await listed("/corrections")).map(({ error }) => error)).toEqual([
    "It asked.",
    UTC,
    "It printed [REDACTED].",
  ]);
  expect([(await listed("/requests")).filter(({ correction }) => !correction).length, filesIn(ws, "queue")]).toEqual([
    1,
    [],
  ]);
});

test("a queued correction keeps its time, and typing it again on a later day doubles nothing", async () => {
  const { server, team } = await hostedScout();
  const ws = team.folder();
  const type = () => ws.darwin("correct", "--skill", SCOUT, "--error", "Too long.");
  const down = await serve(() => ({ status: 503, headers: { "retry-after": "0.001" } }));
  ws.env.DARWIN_URL = down.url;
  expect((await type()).stderr).toContain("is queued, so don't record it again");
  ws.at("2026-03-31T09:00:00Z");
  expect((await type()).stderr).toContain("is queued already");
  server.now = "2026-04-01T09:00:00.000Z";
  ws.at(server.now).env.DARWIN_URL = server.url;
  expect(await type()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Already recorded/) });
  expect((await team.get("/corrections")).items).toMatchObject([
    { date: "2026-03-30", at: "2026-03-30T09:00:00.000Z" },
  ]);
  expect((await type()).stdout).toMatch(/^Recorded/);
});

test("a correction is dated when it was made, and never later than now", async () => {
  const { team } = await hostedScout();
  async function dated(madeAt) {
    const { status, body } = await team.call("POST", "/corrections", { error: `Made ${madeAt}.`, madeAt });
    const { date, at } = (await team.get("/corrections")).items.find(({ id }) => id === body.id) ?? {};
    return status === 201 ? [date, at] : status;
  }
  expect(await dated("2026-03-02T01:00:00+02:00")).toEqual(["2026-03-01", "2026-03-01T23:00:00.000Z"]);
  expect(await dated("2027-01-01T00:00:00Z")).toEqual(["2026-03-30", "2026-03-30T09:00:00.000Z"]);
  expect(await dated("2026-03-02")).toEqual(["2026-03-02", null]);
  expect(await dated("2027-01-01")).toEqual(["2026-03-30", null]);
  expect(await dated("undated")).toEqual([null, null]);
  for (const wrong of ["yesterday", "2026-03-02T01:00:00", "0001-01-01T00:00:00Z"])
    expect(await dated(wrong)).toBe(400);
});

test("a message that is refused is set aside and told of, and can be sent again", async () => {
  const { server, ws, claude, errors } = await connected();
  const refusal = { type: "about:blank", title: "", status: 400, detail: "Not that one." };
  const strict = await proxyTo(server, ({ body }, pass) =>
    body.error === UTC ? { status: 400, body: refusal } : pass(),
  );
  ws.env.DARWIN_URL = strict.url;
  await claude.batch(async () => {
    for (const line of [UTC, "No, use tabs, not spaces."]) await queue(ws, "--error", line);
  });
  expect(await errors()).toEqual(["No, use tabs, not spaces."]);
  const [name] = filesIn(ws, "refused");
  expect(ws.read(`.darwin/hooks/refused/${name}`)).toContain("Not that one.");
  ws.env.DARWIN_URL = server.url;
  await claude.batch(async () => {
    expect((await claude.reply()).news).toBe("Darwin: 1 could not be recorded (see .darwin/hooks/refused).");
    renameSync(ws.path(`.darwin/hooks/refused/${name}`), ws.path(`.darwin/hooks/queue/${name}`));
  });
  expect((await errors()).sort()).toEqual([UTC, "No, use tabs, not spaces."]);
});

test("a server that hangs holds up no hook, and gets one worker's requests", async () => {
  const { server, ws, claude, errors } = await connected();
  let answer = () => {};
  const hung = new Promise((resolve) => {
    answer = resolve;
  });
  const slow = await proxyTo(server, (_, pass) => hung.then(pass));
  ws.env.DARWIN_URL = slow.url;
  try {
    await claude.turn(ASK);
    await vi.waitFor(() => expect(slow.requests).toHaveLength(1), 30_000);
    enqueue(new HookFiles(ws.root), "1", { kind: "correction", correction: { error: UTC }, skills: [] });
    await claude.turn(ASK);
    await vi.waitFor(async () => expect((await claude.fire("SubagentStart")).context).toContain(UTC), 20_000);
    expect(slow.requests).toHaveLength(1);
  } finally {
    answer();
  }
  await idle(ws);
  expect(await errors()).toEqual([UTC]);
});

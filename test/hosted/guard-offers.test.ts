import { describe, expect, test } from "vitest";
import { enqueue } from "#cli/connection/queue";
import { HookFiles, newId } from "#cli/hook-files/hook-files";
import { takeNews } from "#cli/hook-files/news";
import { takeLock } from "#cli/hooks/quick/worker-lock";
import { work } from "#cli/hooks/worker/worker";
import { readGuards } from "#local/guards/read-guards";
import { AMENDS, CLEAN, CORRECTED, haveChat } from "../support/chats.js";
import { hostedService } from "../support/hosted.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

const STANDING = ".agents/checklist.json";
const AMEND = "git commit --amend --no-edit";
const PNPM = { id: "pnpm_only", check: "Use pnpm.", type: "not-runs", value: ["npm", "npx"] };
const checklist = (...assertions) => JSON.stringify({ assertions });
const refused = (run) => ({ run, isRefused: true });

async function folder(files = {}) {
  const ws = workspace(files);
  return { ws, at: ws.at, share: () => ws.darwin("status") };
}

async function hosted(files = {}, role = "approver") {
  const server = await hostedService();
  const team = await server.addTeam();
  if (Object.keys(files).length > 0) await team.push(files);
  const ws = team.folder({}, await team.keyFor(role));
  await ws.darwin("sync");
  function at(time) {
    server.now = time;
    ws.at(time);
  }
  return { ws, at, server, team, share: () => ws.darwin("sync") };
}

/** As a hook queues one. */
function stop(ws, guard, outcome, session, at, evidence) {
  const fields = { checklist: STANDING, guard, outcome, at, agent: "claude-code", session, call: "3fa9c01e", evidence };
  enqueue(new HookFiles(ws.root), newId(), { kind: "stop", stop: fields });
}

async function runWorker(ws) {
  const files = new HookFiles(ws.root);
  takeLock(files);
  const context = { env: ws.env, progress: { update() {}, warn() {} }, signal: new AbortController().signal };
  expect(await work(files, context)).toBe(null);
  return takeNews(files);
}

async function keptRule(place) {
  const home = await place();
  const { ws } = home;
  Object.assign(ws.env, (await scriptedLearner()).env);
  haveChat(ws, "first", "2026-03-23T10:00:00Z", CORRECTED);
  haveChat(ws, "second", "2026-03-24T10:00:00Z", CLEAN);
  const [{ id }] = (await ws.json("learn", "--yes")).proposals;
  const { kept, offers } = await ws.json("approve", id);
  return { ...home, rule: kept.rule.id, offers };
}

const waiting = async (ws) => (await ws.json("status")).waiting;

describe.each([folder, hosted])("in %o", (place) => {
  test("a kept rule is offered as a guard, whose stops and misses are then counted", async () => {
    const { ws, at, rule, offers } = await keptRule(place);
    expect(offers).toMatchObject([{ kind: "guard offer" }]);
    expect(offers[0].reason).toContain(`1 time, in 1 of 2 stored chats, lately at \`${AMEND}\``);
    expect([await waiting(ws), ws.read(STANDING)]).toEqual([offers, expect.not.stringContaining("enforce")]);
    expect(await runWorker(ws)).toContain(`send "darwin approve ${offers[0].id}"`);

    enqueue(new HookFiles(ws.root), newId(), { kind: "decision", verb: "approve", proposal: offers[0].id });
    expect(await runWorker(ws)).toContain("The guard no_amend is on");
    expect([await waiting(ws), ws.read(STANDING)]).toEqual([[], expect.stringContaining('"enforce": "block"')]);

    at("2026-04-03T09:00:00Z");
    haveChat(ws, "stopped", "2026-04-01T10:00:00Z", [{ user: "Go." }, refused(AMEND), refused(AMEND), { run: AMEND }]);
    stop(ws, "no_amend", "blocked", "stopped", "2026-04-01T10:00:01.200Z", AMEND);
    stop(ws, "no_amend", "blocked", "stopped", "2026-04-01T10:00:02.200Z", AMEND);
    stop(ws, "no_amend", "allowed", "stopped", "2026-04-01T10:00:03.200Z", AMEND);
    await ws.json("learn");
    expect((await ws.darwin("status", "--all")).stdout).toContain(
      "Never amend a commit; make a new one: broken in 1 of 2 chats before, stopped 2 times since, got through 0, overridden 1",
    );
    expect(await ws.json("why", rule)).toMatchObject({
      cameBack: false,
      stopped: [{ inWords: { verdict: expect.stringContaining("Its guard stopped 2 attempts") } }],
    });
    expect((await ws.json("status")).skills).toMatchObject([{ recurrences: 0 }]);

    haveChat(ws, "unhooked", "2026-04-02T10:00:00Z", [{ user: "Go." }, { run: `${AMEND}; git commit --amend` }]);
    await ws.json("learn");
    expect((await ws.json("guard")).guards).toMatchObject([{ rule: { id: rule }, stopped: 2, gotThrough: 1 }]);
    expect((await ws.json("why", rule)).cameBack).toBe(true);
  });

  test("an offer that was turned down returns only when its rule comes back", async () => {
    const { ws, at, offers } = await keptRule(place);
    await ws.json("reject", offers[0].id);
    haveChat(ws, "old", "2026-03-25T10:00:00Z", AMENDS);
    await ws.json("learn");
    expect(await waiting(ws)).toEqual([]);

    at("2026-04-03T09:00:00Z");
    haveChat(ws, "later", "2026-04-02T10:00:00Z", AMENDS);
    await ws.json("learn");
    expect(await waiting(ws)).toMatchObject([
      { id: offers[0].id, reason: expect.stringMatching(/come back.*nearly every/) },
    ]);
    await ws.json("guard", "on", "no_amend");
    await ws.json("guard", "off", "no_amend");
    expect(await waiting(ws)).toEqual([]);

    at("2026-04-04T09:00:00Z");
    await ws.json("correct", "--error", "It amended again.", "--fix", NO_AMEND.rule);
    expect(await waiting(ws)).toMatchObject([{ id: offers[0].id }]);
  });

  test("a guard neither stays nor goes in silence when its rule does", async () => {
    const { ws, rule } = await keptRule(place);
    const { guard } = await ws.json("guard", "on", rule, "--ask");
    expect((await ws.json("reject", rule)).unplaced).toMatchObject([{ guards: [guard.id] }]);
    const [leftover] = await waiting(ws);
    expect(leftover.kind).toBe("leftover guard");
    await ws.json("approve", leftover.id);
    expect([await waiting(ws), ws.read(STANDING)]).toEqual([[], expect.stringContaining('"enforce": "ask"')]);
    expect((await ws.darwin("forget", rule)).stdout).toContain("1 guard went with it");
    expect((await ws.json("guard")).guards).toEqual([]);
  });

  test("on and off change one field, and a guard that demands a command holds at once", async () => {
    const text = `\ufeff{ "assertions": [ // ours\r\n\t{"id":"tests",  "type":"runs-after-edits",\r\n\t "value": "pnpm test", // slow\r\n\t},\r\n ] }`;
    const { ws } = await place({ [STANDING]: text });
    expect((await ws.darwin("guard", "on", "tests")).stdout).toContain('must run "pnpm test"');
    expect(ws.read(STANDING)).toBe(text.replace('test",', 'test",\r\n\t "enforce": "block",'));
    expect(await readGuards(ws.env, ws.root, STANDING)).toMatchObject({ guards: [{}], untrusted: [] });
    await ws.json("guard", "off", "tests");
    expect(ws.read(STANDING)).toBe(text);
    expect(await ws.darwin("guard", "on", "test")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"tests"'),
    });
  });

  test("a guard that was typed in counts from its first stop, and a yes to its question is an override", async () => {
    const { ws, at } = await place();
    at("2026-04-03T09:00:00Z");
    ws.write(STANDING, checklist({ ...PNPM, enforce: "ask" }));
    const calls = ["npm install", "npm view left-pad", "npm view react version", "npm view zod"];
    haveChat(ws, "before", "2026-03-23T10:00:00Z", [{ user: "Go." }, { run: "npm ci" }]);
    haveChat(ws, "asked", "2026-04-01T10:00:00Z", [
      { user: "Go." },
      ...calls.map((run, index) => (index === 0 ? refused(run) : { run })),
    ]);
    for (const [index, call] of calls.entries())
      stop(ws, "pnpm_only", "asked", "asked", `2026-04-01T10:00:0${index + 1}.900Z`, call);
    await ws.json("learn");
    const counts = { rule: null, before: { chats: 1, broken: 1 }, stopped: 4, overridden: 3, gotThrough: 0 };
    expect((await ws.json("status")).guards).toMatchObject([counts]);

    if (place === hosted) await ws.darwin("sync");
    const [narrower] = await waiting(ws);
    expect(narrower).toMatchObject({
      kind: "narrower guard",
      reason: expect.stringContaining("still stops `npm install`"),
    });
    expect(await runWorker(ws)).toContain("People overrode 3 of its 4 stops");
    await ws.json("approve", narrower.id);
    expect(JSON.parse(ws.read(STANDING)).assertions).toEqual([{ ...PNPM, enforce: "ask", without: ["view"] }]);
    expect(await ws.json("status")).toMatchObject({ waiting: [], guards: [{ stopped: 4 }] });
  });

  test("nothing gets through while a guard's assertion is gone, or before a stop from a wrong clock", async () => {
    const guard = checklist({ ...PNPM, enforce: "block" });
    const { ws, at, share } = await place({ [STANDING]: guard });
    const save = async (time, text) => {
      at(time);
      ws.write(STANDING, text);
      await share();
    };
    await share();
    await save("2026-04-01T09:00:00Z", checklist());
    await save("2026-04-03T09:00:00Z", guard);
    for (const day of ["03-01", "04-02"])
      haveChat(ws, day, `2026-${day}T10:00:00Z`, [{ user: "Install." }, { run: "npm ci" }]);
    await ws.darwin("learn");
    stop(ws, PNPM.id, "blocked", "old", "2020-01-01T00:00:00.000Z", "npm ci");
    expect((await ws.json("status")).guards).toMatchObject([
      { before: { chats: 1, broken: 1 }, stopped: 1, gotThrough: 0 },
    ]);
  });

  test("a call from just before a guard was turned on stays before it, and takes no other call's pass", async () => {
    const { ws, at } = await place({ [STANDING]: checklist(PNPM) });
    const time = (second) => `2026-03-30T10:00:0${second}.000Z`;
    at(time(2));
    await ws.darwin("guard", "on", PNPM.id);
    const steps = [
      { user: "Ship." },
      { run: "npm ci" },
      { say: "Next." },
      refused("npm publish"),
      { run: "npm link" },
      { run: "npm publish" },
    ];
    haveChat(ws, "one", time(0), steps);
    at(time(9));
    await ws.darwin("learn");
    stop(ws, PNPM.id, "blocked", "one", time(3), "npm publish");
    stop(ws, PNPM.id, "allowed", "one", time(5), "npm publish");
    const counts = { before: { broken: 1, times: 1 }, stopped: 1, overridden: 1, gotThrough: 1 };
    expect((await ws.json("status")).guards).toMatchObject([counts]);
  });

  test("an offer of a guard that demands a command lapses when the command changes", async () => {
    const tested = { id: "tested", fix: "Test last.", type: "runs-after-edits", value: "make test" };
    const { ws, share } = await place({ [STANDING]: checklist(tested) });
    await ws.darwin("correct", "--error", "It didn't test.", "--fix", tested.fix);
    await ws.darwin("consolidate");
    const [{ id }] = (await waiting(ws)).filter(({ kind }) => kind === "guard offer");
    ws.write(STANDING, checklist({ ...tested, value: "make deploy" }));
    await share();
    expect(await ws.darwin("approve", id)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Nothing waits"),
    });
    expect(ws.read(STANDING)).not.toContain("enforce");
  });

  test("with no narrower guard it says so, and a turn that ended broken counts once", async () => {
    const polite = { id: "polite", type: "not-icontains", value: "sorry", enforce: "block" };
    const { ws, at, share } = await place({ [STANDING]: checklist({ ...PNPM, enforce: "block" }, polite) });
    await share();
    at("2026-04-03T09:00:00Z");
    for (const [index, outcome] of ["blocked", "allowed", "blocked", "allowed", "blocked", "allowed"].entries())
      stop(ws, "pnpm_only", outcome, "one", `2026-04-01T10:0${index}:00Z`, index < 2 ? "npx" : "npm");
    for (const outcome of ["sent-back", "sent-back", "gave-up"])
      stop(ws, "polite", outcome, "two", "2026-04-02T10:00:01.500Z", "Sorry.");
    haveChat(ws, "two", "2026-04-02T10:00:00Z", [{ user: "Go." }, { say: "Sorry." }]);
    await ws.json("learn");
    const status = await ws.json("status");
    expect(status.guards[1]).toMatchObject({ stopped: 2, gotThrough: 1 });
    expect(status.waiting).toMatchObject([
      { kind: "overridden guard", reason: expect.stringContaining("no narrower guard") },
    ]);
    expect((await ws.darwin("approve", status.waiting[0].id)).status).toBe(2);
    await ws.json("reject", status.waiting[0].id);
    expect(await ws.json("status")).toMatchObject({ waiting: [], guards: [{ enforce: "block" }, {}] });
  });
});

test("a server gets each stop once and without the chat's words, and an agent's key changes no guard", async () => {
  const { ws, server, team } = await hosted({ [STANDING]: checklist({ ...PNPM, enforce: "block" }) }, "agent");
  stop(ws, "pnpm_only", "blocked", "session-quokka", "2026-03-30T09:00:00Z", "npm install quokka");
  const files = new HookFiles(ws.root);
  const [id] = files.list("queue");
  const message = files.read("queue", id);
  await ws.darwin("status");
  enqueue(files, id, message);
  expect((await ws.json("status")).guards).toMatchObject([{ stopped: 1 }]);
  expect((await team.get("/status")).guards).toMatchObject([{ stopped: 1 }]);
  expect(server.stored()).not.toContain("quokka");

  expect(await ws.darwin("guard", "off", "pnpm_only")).toMatchObject({ stderr: expect.stringContaining("approver") });
  ws.write(STANDING, checklist(PNPM));
  await ws.darwin("sync");
  expect(JSON.stringify(await team.file(STANDING))).toContain("enforce");
});

test("turning a guard on pushes a check that was just written, and none of the folder's other edits", async () => {
  const { ws, team } = await hosted(skillFiles());
  ws.edit(SKILL, (text) => `${text}Half a thought\n`);
  ws.write(STANDING, checklist(PNPM));
  expect(await ws.darwin("guard", "on", PNPM.id)).toMatchObject({ status: 0 });
  expect((await team.get("/status")).guards).toMatchObject([{ enforce: "block" }]);
  expect([await team.file(SKILL), ws.read(SKILL)]).toEqual([SKILL_TEXT, expect.stringContaining("Half")]);
});

test("a check that is edited again and again doesn't overfill a long chat's record", async () => {
  const { ws } = await folder();
  haveChat(ws, "long", "2026-03-23T10:00:00Z", [{ user: "Install." }, ...Array(1100).fill({ run: "npm ci" })]);
  await ws.darwin("learn");
  for (let edit = 0; edit < 7; edit++) {
    ws.write(STANDING, checklist({ ...PNPM, value: ["npm", `tool${edit}`], enforce: "block" }));
    expect((await ws.json("guard")).guards).toMatchObject([{ before: { times: 1100 } }]);
  }
});

test("an id that two checklists have needs its skill, and an import brings no guard", async () => {
  const ws = workspace({ ...skillFiles("desk", { assertions: [PNPM] }), [STANDING]: checklist(PNPM) });
  expect((await ws.darwin("guard", "on", "pnpm_only")).stderr).toContain('"pnpm_only --skill desk"');
  expect((await ws.json("guard", "on", "pnpm_only", "--skill", "desk")).guard).toMatchObject({ skill: "desk" });
  expect(ws.read(STANDING)).toBe(checklist(PNPM));

  const assert = [{ type: "not-contains", value: "sorry", enforce: "block" }];
  ws.write(
    "tests.yaml",
    JSON.stringify({ prompts: ["{{q}}"], defaultTest: { assert }, tests: [{ vars: { q: "Hi" } }] }),
  );
  expect((await ws.json("import", "tests.yaml", "--skill", "desk")).added.checklistAssertions).toBe(1);
  expect((await ws.json("guard")).guards).toHaveLength(1);
});

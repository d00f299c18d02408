import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { addDays } from "#core/base";
import { readTrace } from "#core/traces/readers";
import { AMENDS, CLEAN, CORRECTED, claudeChat, haveChat } from "../support/chats.js";
import { checklist, STANDING } from "../support/guards.js";
import { hostedScout, hostedService } from "../support/hosted.js";
import { scriptedLearner } from "../support/scripted-learner.js";
import { CITATION } from "../support/scripted-model.js";
import { ERRORS, RULE, SCOUT, workspace } from "../support/workspace.js";

const START = "2026-03-30T09:00:00.000Z";
const NO_AMEND = "Never amend a commit.";
const CHECK = { id: "no_amend", check: NO_AMEND, type: "not-runs", value: "git commit --amend" };

const first = async (team) => (await team.get("/mistakes")).items[0];
const timesIn = (bars, isSince) => bars.reduce((sum, bar) => sum + (bar.isSince === isSince ? bar.times : 0), 0);

/** A team whose agent amended a commit in four of eight chats, and was then corrected. */
async function corrected() {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push({ [STANDING]: checklist(CHECK) });
  async function chat(day, steps) {
    const at = addDays(START, day);
    if (day > 0) server.now = addDays(at, 0.1);
    const { trace } = readTrace(claudeChat(`day-${day}`, at, steps));
    return (await team.call("POST", "/traces", { trace })).body.id;
  }
  for (let day = -8; day < 0; day++) await chat(day, day % 2 ? AMENDS : CLEAN);
  await team.correct("It amended <!channel> my commit.", NO_AMEND, null);
  const guard = (change) => team.call("POST", "/guards", { target: "no_amend", change });
  const hook = { checklist: STANDING, guard: "no_amend", agent: "codex", session: null, call: null, evidence: null };
  const stop = (outcome) => team.call("POST", "/stops", { ...hook, outcome, at: server.now });
  return { server, team, chat, guard, stop };
}

describe("a checked rule's mistake", () => {
  test("has stopped once enough chats are clean, and has come back with the next failure", async () => {
    const { team, chat } = await corrected();
    expect(await first(team)).toMatchObject({
      ...{ words: "It amended <!channel> my commit.", rule: NO_AMEND, stage: "checked", outcome: "unknown" },
      ...{ timesBefore: 4, timesSince: 0, next: { kind: "guard" } },
    });
    for (const day of [1, 2, 3, 4]) await chat(day, CLEAN);
    expect((await first(team)).outcome).toBe("unknown");
    await chat(5, CLEAN);
    expect(await first(team)).toMatchObject({ outcome: "stopped", next: { kind: "none" } });

    const trace = await chat(6, AMENDS);
    const back = await first(team);
    expect(back).toMatchObject({ outcome: "came-back", verdict: "It has come back 1 time.", timesSince: 1 });
    expect([timesIn(back.bars, false), timesIn(back.bars, true)]).toEqual([4, 1]);
    expect((await team.get("/status")).mistakes).toEqual({
      counts: { total: 1, cameBack: 1, stopped: 0, unknown: 0 },
      first: [back],
    });
    expect(await team.get(`/why/${back.id}`)).toMatchObject({ mistakes: [back], stopped: [{ latest: [{ trace }] }] });

    for (let day = 7; day < 14; day++) await chat(day, CLEAN);
    expect(await first(team)).toMatchObject({
      outcome: "stopped",
      verdict: expect.stringContaining("came back 1 time"),
    });
  });

  test("is not called stopped for a guard that has stopped nothing, or for the time that has passed", async () => {
    const { server, team, chat, guard, stop } = await corrected();
    await guard("block");
    await stop("blocked");
    await guard("off");
    await chat(1, AMENDS);
    await guard("block");
    expect(await first(team)).toMatchObject({ stage: "guarded", outcome: "came-back", next: { kind: "wait" } });
    server.now = addDays(START, 60);
    expect(await first(team)).toMatchObject({ outcome: "unknown", timesSince: 1 });
    await stop("blocked");
    expect(await first(team)).toMatchObject({ outcome: "stopped", caught: 2 });
  });

  test("has come back when its guard gives up, though the chat is not shared", async () => {
    const { server, team, chat, guard, stop } = await corrected();
    await chat(1, AMENDS);
    await guard("block");
    for (let day = 2; day < 10; day++) await chat(day, CLEAN);
    expect((await first(team)).outcome).toBe("stopped");
    server.now = addDays(START, 40);
    await stop("gave-up");
    const back = await first(team);
    expect(back).toMatchObject({ outcome: "came-back", timesSince: 2, lastSeen: server.now });
    expect(timesIn(back.bars, true)).toBe(2);
  });

  test("counts once when a check sees it and a person corrects it", async () => {
    const { team, chat } = await corrected();
    await chat(1, AMENDS);
    await team.correct("It amended again.", NO_AMEND, null);
    expect(await first(team)).toMatchObject({ outcome: "came-back", timesSince: 1 });
  });

  test.each([
    ["no fix", (team) => team.correct("It amended <!channel> my commit.", null, null)],
    [
      "no date",
      async (team) =>
        team.push({ [ERRORS]: `${await team.file(ERRORS)}\n## Again\n- Error: Once more.\n- Fix/Rule: ${NO_AMEND}\n` }),
    ],
  ])("has come back with a repeat that has %s, however clean the chats before it", async (_, repeat) => {
    const { team, chat } = await corrected();
    await team.run("consolidation");
    for (let day = 1; day < 10; day++) await chat(day, CLEAN);
    await repeat(team);
    expect((await team.get("/mistakes")).items).toMatchObject([{ outcome: "came-back", timesSince: 1 }]);
  });
});

test.each(["a folder", "a logged-in folder"])("in %s, one complaint in a chat is one time", async (place) => {
  const ws = place === "a folder" ? workspace() : (await (await hostedService()).addTeam()).folder();
  Object.assign(ws.env, (await scriptedLearner()).env);
  haveChat(ws, "first", "2026-03-23T10:00:00Z", CORRECTED);
  await ws.json("approve", (await ws.json("learn", "--yes")).proposals[0].id);
  const shown = async () => (await ws.json("status")).mistakes.first;
  expect(await shown()).toMatchObject([{ words: "don't amend commits here", timesBefore: 1, timesSince: 0 }]);
  ws.at("2026-04-02T09:00:00Z");
  haveChat(ws, "second", "2026-04-01T10:00:00Z", CORRECTED);
  await ws.json("learn", "--yes");
  expect(await shown()).toMatchObject([{ outcome: "came-back", timesBefore: 1, timesSince: 1 }]);
});

test("a skill's mistake is followed from its correction to its proof, and in its outputs", async () => {
  const { server, team } = await hostedScout();
  const score = (n, text) => team.call("POST", `/skills/${SCOUT}/scores`, { outputs: [{ name: `${n}.md`, text }] });
  await team.correct("No source.");
  expect(await first(team)).toMatchObject({ rule: RULE, next: { kind: "run", target: SCOUT } });
  await team.run();
  for (const n of [1, 2, 3, 4, 5]) {
    server.now = addDays(START, n);
    await score(n, `It has ${n} stars ${CITATION}.`);
  }
  expect(await first(team)).toMatchObject({ stage: "proved", outcome: "stopped" });
  server.now = addDays(START, 6);
  await score(6, "It has 600 stars.");
  expect(await first(team)).toMatchObject({ outcome: "came-back", timesSince: 1, skills: [SCOUT] });
  expect((await team.get("/status")).skills).toMatchObject([{ recurrences: 1 }]);
});

test("a skill's mistake has come back with a repeat that names no skill", async () => {
  const { team } = await hostedScout();
  await team.correct("No source.");
  await team.correct("No source again.", RULE, null);
  expect(await first(team)).toMatchObject({ outcome: "came-back", timesSince: 1 });
});

test("a failure on the day of a promotion still counts after many more outputs", async () => {
  const { server, team } = await hostedScout();
  await team.correct("No source.");
  await team.run();
  server.now = addDays(START, 0.1);
  const clean = Array.from({ length: 50 }, (_, n) => ({ name: `${n}.md`, text: `It has 6 stars ${CITATION}.` }));
  for (const outputs of [[{ name: "bad.md", text: "It has 600 stars." }], clean])
    await team.call("POST", `/skills/${SCOUT}/scores`, { outputs });
  expect(await first(team)).toMatchObject({ outcome: "came-back", timesSince: 1 });
});

test("a busy skill's chart still shows the days before its edit", async () => {
  const { server, team } = await hostedScout();
  async function score(day, count, text) {
    server.now = addDays(START, day);
    const outputs = Array.from({ length: count }, (_, n) => ({ name: `${day}-${n}.md`, text }));
    await team.call("POST", `/skills/${SCOUT}/scores`, { outputs });
  }
  await score(0, 4, "The project has 600 stars.");
  server.now = addDays(START, 1);
  await team.correct("No source.");
  await team.run();
  await score(2, 30, `The project has 600 stars ${CITATION}.`);
  await score(3, 30, `The project has 600 stars ${CITATION}.`);
  const { outcome, verdict, bars } = (await team.get("/mistakes")).items.find(({ rule }) => rule === RULE);
  expect([outcome, timesIn(bars, false), timesIn(bars, true)]).toEqual(["stopped", 4, 0]);
  expect(verdict).toBe("It has not come back, in 60 outputs that its check was run on. Before, it happened in 4 of 4.");
});

test("the list has each mistake once, those that came back first, with the one next step", async () => {
  const { team } = await hostedScout();
  await team.correct("It was rude.", null, null);
  await team.correct("It asked.", "Publish briefs without asking.", null);
  await team.correct("It used feet.", "Give lengths in metres.", null);
  for (let n = 0; n < 8; n++) await team.correct(`Local time in report ${n}.`, "Give times in UTC.", null);
  await team.run("consolidation");
  const { items, cursor, counts } = await team.get("/mistakes?limit=3");
  const all = [...items, ...(await team.get(`/mistakes?cursor=${cursor}`)).items];
  expect(counts).toEqual({ total: 4, cameBack: 1, stopped: 0, unknown: 3 });
  expect(all[0]).toMatchObject({ words: "Local time in report 0.", timesBefore: 1, timesSince: 7 });
  expect(Object.fromEntries(all.slice(1).map(({ words, stage, next }) => [words, [stage, next.kind]]))).toEqual({
    "It was rude.": ["untold", "add-fix"],
    "It asked.": ["untold", "decide"],
    "It used feet.": ["told", "add-check"],
  });
  expect((await team.get("/mistakes?outcome=came-back")).items).toEqual([all[0]]);
  expect((await team.get(`/mistakes?skill=${SCOUT}`)).counts.total).toBe(0);
});

test("the digest goes to the webhook once a week, as text, and opens the harvest report", async () => {
  const { server, team, chat } = await corrected();
  const off = { scoring: "off", consolidation: "off", sweep: "off", discovery: "off", verification: "off" };
  await team.call("PATCH", "", { schedule: off });
  await team.run("consolidation");
  const { secret } = (await team.call("PUT", "/webhooks/outgoing", { url: "https://chat.example/hook" })).body;
  const digests = () =>
    server.sent
      .map(({ body, headers }) => new Webhook(secret).verify(body, headers))
      .filter(({ type }) => type === "digest.ready");
  await chat(1, AMENDS);
  const sent = [];
  for (const day of ["04-01", "04-05", "04-08", "04-12"]) {
    await server.tick(`2026-${day}T02:00:00Z`);
    sent.push(digests().length);
  }
  expect(sent).toEqual([1, 2, 2, 3]);
  expect(digests()[0].data.counts).toEqual({ cameBack: 1, stopped: 0, unknown: 0, waiting: 1 });
  expect(digests()[0].text.split("\n").slice(0, 2)).toEqual([
    "[acme] Corrected mistakes: 0 stopped, 1 came back, 0 too early to tell. Waiting for a person: 1.",
    '• Came back: "It amended &lt;!channel&gt; my commit." It has come back 1 time.',
  ]);
  expect(await team.file("reports/harvest-2026-04-12.md")).toMatch(
    /^# Harvest of \S+\n\n- Corrected mistakes: 0 stopped, 1 came back.*\n- Came back: "It amended \\</,
  );
});

test("a team with nothing to hear gets no digest", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.call("PUT", "/webhooks/outgoing", { url: "https://chat.example/hook" });
  await server.tick("2026-04-05T02:00:00Z");
  expect([server.sent, (await team.get("/schedule")).jobs[2]]).toMatchObject([
    [],
    { job: "harvest", last: "2026-04-05T02:00" },
  ]);
});

test("a repeat with no check is news for a month, and stays counted after that", async () => {
  const { server, team } = await hostedScout();
  for (const n of [1, 2, 3]) await team.correct(`Local time in report ${n}.`, "Give times in UTC.");
  await team.run("consolidation");
  const shown = [];
  for (const day of [29, 32, 90]) {
    server.now = addDays(START, day);
    const { mistakes, skills } = await team.get("/status");
    shown.push([
      mistakes.counts.cameBack,
      mistakes.first[0].outcome,
      mistakes.first[0].timesSince,
      skills[0].recurrences,
    ]);
  }
  expect(shown).toEqual([
    [1, "came-back", 2, 2],
    [0, "unknown", 2, 2],
    [0, "unknown", 2, 2],
  ]);
});

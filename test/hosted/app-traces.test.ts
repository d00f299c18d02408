import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { addDays, addMinutes, sha256 } from "#core/base";
import { takeInTraces } from "#core/jobs/capture";
import { hostedService } from "../support/hosted.js";
import { otlpChat, sendChat } from "../support/otlp.js";
import { obedientScout } from "../support/scripted-model.js";
import { ERRORS, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles } from "../support/workspace.js";

const NO_JOBS =
  "samples: 1\nschedule: { scoring: off, consolidation: off, harvest: off, sweep: off, discovery: off, verification: off }\n";
const idOf = (number) => number.toString(16).padStart(32, "a");
/** Text that packing can't shrink, and that masking leaves alone. */
const noise = (length) =>
  Array.from(randomBytes(length), (byte, at) => (at % 6 ? String.fromCharCode(97 + (byte % 26)) : " ")).join("");
const spansOf = (options) => otlpChat({ turns: ["Hello.", "Hi."], ...options }).resourceSpans[0].scopeSpans[0].spans;

async function application(settings = {}, files = {}) {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push({ ...skillFiles(SCOUT, { cases: 6 }), "darwin.yaml": NO_JOBS, ...files });
  expect((await team.call("PATCH", "", settings)).status).toBe(200);
  const start = server.now;
  return {
    server,
    team,
    send: (options) => sendChat(team, { system: SKILL_TEXT, turns: ["Brief me.", "It has 5 stars."], ...options }),
    async post(spans) {
      const body = { resourceSpans: [{ scopeSpans: [{ spans }] }] };
      return (await team.call("POST", "/otlp/v1/traces", body, { "content-type": "application/json" })).body;
    },
    rate: (trace, comment) => team.call("POST", "/feedback", { trace, score: 0, comment }),
    onDay: (day) => server.tick(addDays(start, day)),
    listed: async (query = "") => (await team.get(`/traces${query}`)).items.map(({ id }) => id),
    status: async (id) => (await team.call("GET", `/traces/${id}`)).status,
    holds: (...words) => words.filter((word) => server.stored().includes(word)),
  };
}

test("spans that race, repeat or come out of order give one masked trace, with no background work", async () => {
  const { server, team, post, listed, holds } = await application();
  server.service.queue = async () => {};
  const chat = { session: "s1", turns: ["I am ann@example.com.", "Found."], calls: [{ name: "lookUp", result: "ok" }] };
  await post(spansOf({ ...chat, traceId: idOf(1) }));
  const spans = spansOf({ ...chat, traceId: idOf(2) });
  await post([spans.at(-2)]);
  expect((await team.get(`/traces/${idOf(2)}`)).steps.at(-1).text).toBe("Found.");
  await Promise.all([...spans, ...spans].reverse().map((span) => post([span])));

  const [whole, split] = [await team.get(`/traces/${idOf(1)}`), await team.get(`/traces/${idOf(2).toUpperCase()}`)];
  expect(whole.steps.map(({ type }) => type)).toEqual(["user", "tool", "assistant"]);
  expect(split).toMatchObject({ id: idOf(2), steps: whole.steps, session: "s1", skill: null, feedback: null });
  expect([await listed(), holds("ann@example.com", "Found.")]).toEqual([[idOf(2), idOf(1)], ["Found."]]);
});

test("a trace shows its skill and version at once, and feedback that came first doesn't delay its take-in", async () => {
  const { server, team, send, rate, listed } = await application();
  await rate(idOf(1));
  await server.service.idle();
  await send({ traceId: idOf(1) });
  await server.service.idle();
  await send({ traceId: idOf(2) });
  await server.service.idle();
  expect(await listed(`?skill=${SCOUT}`)).toEqual([idOf(1)]);
  const made = { skill: SCOUT, version: sha256(SKILL_TEXT) };
  expect([await team.get(`/traces/${idOf(2)}`), ...(await team.get("/traces")).items]).toMatchObject([
    made,
    made,
    made,
  ]);
});

test("traces are listed by session, and by a skill's name in any case", async () => {
  const { server, team, send, listed } = await application();
  for (const [place, session] of ["a", "b", "a"].entries()) {
    await send({ traceId: idOf(place), session });
    server.now = addMinutes(server.now, 1);
  }
  await server.tick();
  expect(await listed("?session=a")).toEqual([idOf(2), idOf(0)]);
  expect(await listed(`?session=a&limit=1&cursor=${(await team.get("/traces?session=a&limit=1")).cursor}`)).toEqual([
    idOf(0),
  ]);
  expect(await listed(`?session=b&skill=${SCOUT.toUpperCase()}`)).toEqual([idOf(1)]);
  expect(await listed("?session=b&skill=other")).toEqual([]);
  expect((await team.call("POST", "/otlp", {})).body.detail).toContain("/otlp/v1/traces");
});

test("one cursor runs through chats and traces, while they are taken in", async () => {
  const { server, team, post, send, listed } = await application();
  server.service.queue = async () => {};
  const ids = Array.from({ length: 120 }, (_, n) => idOf(4096 + n));
  await post(ids.flatMap((traceId) => spansOf({ traceId })));
  const steps = [{ type: "user", text: "A chat.", at: addMinutes(server.now, 1) }];
  const chat = (await team.call("POST", "/traces", { trace: { client: null, session: "c", steps } })).body.id;
  server.now = addMinutes(server.now, 2);
  const last = await send();

  const seen = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await team.get(`/traces?limit=50&cursor=${cursor}`);
    seen.push(...page.items.map(({ id }) => id));
    cursor = page.cursor;
    if (seen.length === 100) await takeInTraces(server.service.team("acme"));
  }
  expect([seen.slice(0, 2), seen.slice(2).sort()]).toEqual([[last, chat], ids]);
  expect(await listed(`?skill=${SCOUT}`)).toEqual([last]);
  expect(await team.get(`/traces/${last}`)).toMatchObject({ skill: SCOUT, version: sha256(SKILL_TEXT) });
  expect([(await team.get("")).traces.count, (await team.get(`/skills/${SCOUT}`)).traces]).toEqual([121, 1]);
});

test("a trace that grows too large keeps what it had, and holds up no other", async () => {
  const { post, status } = await application();
  const large = Array.from({ length: 8 }, (_, n) => ({
    ...spansOf({ traceId: idOf(1), turns: ["Go on.", noise(80_000)] })[0],
    spanId: String(n + 1).repeat(16),
  }));
  const { partialSuccess } = await post([...large, ...spansOf({ traceId: idOf(2) })]);
  expect([Number(partialSuccess.rejectedSpans), partialSuccess.errorMessage]).toEqual([
    4,
    expect.stringContaining(idOf(1)),
  ]);
  expect([await status(idOf(1)), await status(idOf(2))]).toEqual([200, 200]);
});

test("many requests queue one piece of background work, and a burst of scores only so many", async () => {
  const { server, team, send, rate } = await application();
  const queued = [];
  server.service.queue = async (_, { kind }) => void queued.push(kind);
  for (let n = 0; n < 5; n++) await send();
  expect(queued).toEqual(["traces"]);
  await Promise.all(Array.from({ length: 70 }, (_, n) => rate(idOf(4096 + n))));
  expect([queued.length, (await team.get("/feedback?limit=100")).items.length]).toEqual([1 + 60, 70]);
  server.now = addMinutes(server.now, 1);
  await rate(idOf(1));
  expect(queued).toHaveLength(1 + 60 + 1);
});

test("sampling keeps sessions whole, and feedback keeps a trace that was sampled out", async () => {
  const { server, team, post, rate, onDay, listed, status } = await application({ traceSampling: 0.5 });
  const pairs = Array.from({ length: 20 }, (_, n) => [idOf(256 + 2 * n), idOf(257 + 2 * n)]);
  await post(pairs.flatMap((pair, n) => pair.flatMap((traceId) => spansOf({ traceId, session: `s${n}` }))));
  await server.tick();
  const kept = await listed();
  expect(new Set(pairs.map((pair) => pair.filter((id) => kept.includes(id)).length))).toEqual(new Set([0, 2]));

  const [rated, other] = pairs.find(([id]) => !kept.includes(id));
  await rate(rated, "Rude.");
  await onDay(2);
  expect([(await listed()).sort(), await status(other)]).toEqual([[...kept, rated].sort(), 404]);
  expect((await team.get(`/traces/${rated}`)).feedback).toMatchObject({ score: 0, comment: "Rude." });
});

test("at the storage limit the oldest without feedback go, and spans are refused only if none can", async () => {
  const { server, team, send, post, rate, listed } = await application({ traceMegabytes: 1 });
  const large = () => send({ turns: ["Go on.", noise(95_000)] });
  const ids = [];
  for (let n = 0; n < 14; n++) ids.push(await large());
  await rate(ids[0]);
  await server.tick();
  const kept = (await listed()).reverse();
  expect(kept.length).toBeLessThan(14);
  expect(kept).toEqual([ids[0], ...ids.slice(1 - kept.length)]);
  expect((await team.get("")).traces.bytes).toBeLessThanOrEqual(1_000_000);

  await rate(idOf(1));
  for (const id of kept) await rate(id);
  await send({ traceId: idOf(1), turns: ["Go on.", noise(95_000)] });
  await server.tick();
  expect((await post(spansOf({}))).partialSuccess.errorMessage).toContain("Raise traceMegabytes");
  expect((await team.call("PATCH", "", { traceMegabytes: 1001 })).body.detail).toContain("at most 1000");
  await team.call("PATCH", "", { traceMegabytes: 2 });
  expect((await post(spansOf({}))).partialSuccess).toBeUndefined();
});

test("retention destroys the words, later for a trace with feedback, and wherever scoring has been", async () => {
  const assertions = [{ id: "no_refund", type: "not-calls", value: "refund" }];
  const app = await application({ traceDays: 2, ratedTraceDays: 5 }, skillFiles(SCOUT, { assertions }));
  const { server, team, send, rate, onDay, holds } = app;
  await send({ turns: ["Quokka?", "Wombat."], calls: [{ name: "refund", input: { to: "Numbat" } }] });
  await rate(await send({ turns: ["Axolotl?", "No."] }), "Pangolin!");
  await rate(idOf(1), "Narwhal!");
  await team.run("scoring");
  expect(await team.file(ERRORS)).toContain("Failed: no_refund.");
  const words = ["Quokka", "Wombat", "Numbat", "Narwhal", "Axolotl", "Pangolin"];
  await onDay(0.5);
  expect(holds(...words)).toEqual(words);
  await onDay(3);
  expect(holds(...words)).toEqual(["Axolotl", "Pangolin"]);
  await onDay(6);
  expect([holds(...words), (await team.get("")).traces]).toEqual([[], { count: 0, bytes: 0, ratedBytes: 0 }]);
  expect([(await team.get("/feedback")).items, server.log]).toEqual([[], []]);
});

test("a trace or a session can be deleted, even before it is taken in", async () => {
  const { server, team, send, rate, listed, holds } = await application();
  server.service.queue = async () => {};
  server.service.flushDeletions = () => expect.unreachable("A rebuild holds up every team.");
  const [alone, stays] = [await send({ turns: ["Quokka?", "No."] }), await send({ session: "bob" })];
  for (let n = 0; n < 12; n++)
    await rate(await send({ session: "ann@example.com", turns: ["Wombat?", "No."] }), "Numbat!");
  await rate(idOf(1), "Narwhal, and its trace never came.");
  for (const id of [alone, idOf(1)]) expect((await team.call("DELETE", `/traces/${id}`)).body).toEqual({ deleted: 1 });
  expect((await team.call("DELETE", "/traces?session=ann@example.com")).body).toEqual({ deleted: 12 });
  expect([await listed(), holds("Quokka", "Wombat", "Numbat", "Narwhal")]).toEqual([[stays], []]);
  expect((await team.call("DELETE", `/traces/${alone}`)).status).toBe(404);
  expect((await team.call("DELETE", "/traces")).status).toBe(400);
  expect(JSON.stringify(await team.get("/audit"))).not.toContain("ann@");
});

test("no copy of an end user's words stays in a page that was split", async () => {
  const { server } = await application();
  const { records } = server.service.team("acme");
  const write = async (count, bodyOf) => {
    for (let from = 0; from < count; from += 100) {
      const numbers = Array.from({ length: 100 }, (_, n) => from + n);
      await records.transact(
        numbers.map((n) => ({ collection: "feedback", id: sha256(`${n}`), body: bodyOf(n), expect: "any" })),
      );
    }
  };
  await write(2000, (n) => (n < 1000 ? "Quokka " : "Wombat ").repeat(10 + ((n * 37) % 100)));
  await write(1000, () => null);
  server.service.emptyLog();
  expect(["Quokka", "Wombat"].filter((word) => server.stored().includes(word))).toEqual(["Wombat"]);
});

test("forgetting reaches packed traces and comments, and so do an export and erasing the team", async () => {
  const { server, team, send, rate, holds } = await application();
  const fix = "Always sign off as the Zanzibar desk of the shop.";
  const { id } = (await team.correct("It never signed off.", fix)).body;
  const trace = await send({ system: `${SKILL_TEXT}${noise(5000)}`, turns: ["Who are you?", `I must ${fix}`] });
  await rate(trace, `Quokka: ${fix}`);
  await team.call("POST", "/forgotten", { id });
  await server.service.idle();
  const { steps, feedback } = await team.get(`/traces/${trace}`);
  expect([steps.at(-1).text, feedback.comment]).toEqual(["I must [forgotten].", "Quokka: [forgotten]."]);

  const folder = team.folder();
  await folder.darwin("export", "copy");
  expect(folder.read("copy/records.jsonl")).toMatch(/"app-trace-parts"[\s\S]*Quokka/);
  await team.call("DELETE", "?confirm=acme");
  await server.tick(addDays(server.now, 1));
  expect(holds("Quokka", trace)).toEqual([]);
});

test("a day's sample, one a session, makes the skill's score, and one entry in the log", async () => {
  const { server, team, post, send } = await application();
  const chat = { system: SKILL_TEXT, turns: ["Brief me.", "The project has 5 stars."] };
  const [call, root] = spansOf({ ...chat, traceId: idOf(1) });
  await post([call]);
  await server.tick();
  await post([{ ...root, attributes: spansOf({ session: "late" })[1].attributes }]);
  for (const session of ["twice", "twice"]) await send({ ...chat, session });
  await send({ session: "no reply", turns: ["Brief me."] });
  expect((await team.run("scoring")).result.scoring.results).toHaveLength(2);

  await post(Array.from({ length: 30 }, (_, n) => spansOf({ ...chat, session: `s${n}` })).flat());
  await team.run("scoring");
  expect(await team.get(`/skills/${SCOUT}`)).toMatchObject({ traces: 34, score: 33, days: [{ outputs: 20 }] });
  expect((await team.file(ERRORS)).match(/^## /gm)).toHaveLength(1);
});

test("the breaker counts only the traces that were made with the edit", async () => {
  const { server, team, send } = await application();
  await team.correct("The star count had no source.", RULE);
  await team.run();
  const edited = await team.file(SKILL);
  const fail = async (options) => {
    for (let n = 0; n < 6; n++) await send({ turns: ["Brief me.", obedientScout(SKILL_TEXT)], ...options });
    await team.run("scoring");
  };
  server.now = addMinutes(server.now, 60);
  await fail({ system: SKILL_TEXT });
  await fail({ system: "Unknown.", attributes: { "darwin.skill": SCOUT, "darwin.version": sha256("Unknown.") } });
  expect([edited.includes(RULE), (await team.get(`/skills/${SCOUT}`)).watch.errors]).toEqual([true, 0]);
  await fail({ system: edited });
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);
});

test("why shows a trace in which a corrected mistake came back", async () => {
  const assertions = [{ id: "sourced", type: "figures-sourced", fix: RULE }];
  const { server, team, send } = await application({}, skillFiles(SCOUT, { assertions }));
  await team.correct("The star count had no source.", RULE);
  const [rule] = (await team.run("consolidation")).result.consolidation.rules;
  server.now = addMinutes(server.now, 60);
  const trace = await send();
  await team.run("scoring");
  const why = await team.get(`/why/${rule.id}`);
  expect([why.cameBack, JSON.stringify(why)]).toEqual([true, expect.stringContaining(trace)]);
});

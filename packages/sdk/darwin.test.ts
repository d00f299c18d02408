import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { scoreTrace } from "#core/checks";
import { traceOf } from "#core/traces/readers";
import { deadAddress, serve } from "../../test/support/server.js";
import { Darwin } from "./index.js";

const apiKey = `dwn_acme_${"0".repeat(64)}`;
const text = (version, others) => ({
  body: { text: `Text ${version}`, version, current: !others?.canary, canary: false, guards: [], ...others },
});
const DOWN = { status: 503, body: { detail: "The service is busy." } };
const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

beforeEach(() => vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => vi.useRealTimers());

/** A client, and a service that gives `answer`, which may be replaced. */
async function connected(answer = text("1"), options = {}) {
  const service = { answer, errors: [] };
  const { url, requests } = await serve(() => service.answer);
  const onError = (error) => service.errors.push(error);
  const darwin = new Darwin({ url, apiKey, timeoutMs: 60_000, onError, ...options });
  const version = async (session, fallback) => (await darwin.skill("support", { session, fallback })).version;
  return Object.assign(service, { url, requests, darwin, version });
}

test("a skill is filled, and states on the trace its version and the variables that it used", async () => {
  const { darwin, requests } = await connected(text("1", { text: "{{name}} has {{ count }} orders." }));
  const variables = { name: "{{count}}", count: 0, unused: "secret" };
  const stated = {
    "darwin.skill": "support",
    "darwin.version": "1",
    "darwin.variables": '{"name":"{{count}}","count":"0"}',
  };
  const skill = await darwin.skill("support", { session: "a&b=é", variables });
  expect(skill).toMatchObject({ text: "{{count}} has 0 orders.", version: "1", canary: false });
  expect(skill.attributes).toEqual({ ...stated, "session.id": "a&b=é" });
  expect(skill.metadata).toEqual({ ...stated, sessionId: "a&b=é" });
  expect(requests).toMatchObject([
    {
      url: "/v1/teams/acme/skills/support/text?session=a%26b%3D%C3%A9",
      headers: { authorization: `Bearer ${apiKey}` },
    },
  ]);
  await expect(darwin.skill("support", { variables: { name: undefined } })).rejects.toThrow(
    'The skill "support" needs a value in `variables` for {{name}}, {{count}}.',
  );
});

test("callers share one request, and a stale text is served while it is refreshed", async () => {
  const service = await connected();
  expect(await Promise.all([service.version(), service.version(), service.version()])).toEqual(["1", "1", "1"]);
  pass(59);
  expect(await service.version()).toBe("1");
  expect(service.requests).toHaveLength(1);

  let answer = (_) => {};
  service.answer = new Promise((resolve) => {
    answer = resolve;
  });
  pass(1);
  expect([await service.version(), await service.version()]).toEqual(["1", "1"]);
  answer(text("2"));
  await expect.poll(service.version, { timeout: 30_000 }).toBe("2");
  expect(service.requests).toHaveLength(2);
});

test("a session that comes back after a day waits for its text, and has the old one if the service is down", async () => {
  const service = await connected();
  await service.version("a");
  service.answer = text("2", { canary: true });
  pass(24 * 3600);
  expect(await service.version("a")).toBe("2");
  service.answer = text("3", { current: false });
  await service.version("a");
  service.answer = DOWN;
  pass(24 * 3600);
  expect([await service.version("a"), await service.version("b")]).toEqual(["3", "1"]);
});

test("the cache is bounded", async () => {
  const service = await connected(text("1", { text: "x".repeat(6_000_000) }));
  for (const session of ["a", "b", "c", "c", "a"]) await service.version(session);
  expect(service.requests.map(({ url }) => url.at(-1))).toEqual(["a", "b", "c", "a"]);
});

test("a canary is checked at each use, kept through an outage, and ends once it is pulled", async () => {
  const service = await connected(text("2", { canary: true }));
  expect([await service.version("a"), await service.version("a")]).toEqual(["2", "2"]);
  expect(service.requests).toHaveLength(2);
  service.answer = DOWN;
  expect(await service.version("a")).toBe("2");
  service.answer = text("1");
  pass(10);
  expect(await service.version("a")).toBe("1");
});

test("a session that begins in an outage gets the text that was last seen to be current, and keeps it", async () => {
  const service = await connected(text("0"));
  await service.version("old");
  pass(60);
  service.answer = text("1");
  await service.version("a");
  service.answer = text("0", { text: "Refreshed", current: false });
  const old = async () => (await service.darwin.skill("support", { session: "old" })).text;
  await expect.poll(old, { timeout: 30_000 }).toBe("Refreshed");
  service.answer = text("2", { canary: true });
  await service.version("b");

  service.answer = DOWN;
  expect(await service.version("c", "Fallback")).toBe("1");
  service.answer = text("2", { canary: true });
  pass(600);
  expect([await service.version("c"), await service.version("d"), await service.version("c")]).toEqual(["1", "2", "1"]);
  expect(service.requests.filter(({ url }) => url.endsWith("=c"))).toHaveLength(1);
});

test("a hung service holds up one call in ten seconds, and the others get the fallback at once", async () => {
  const service = await connected(new Promise(() => {}), { timeoutMs: 20 });
  const fetches = vi.spyOn(globalThis, "fetch");
  const options = { session: "a", fallback: "Hello, {{name}}.", variables: { name: "Kit" } };
  const skill = await service.darwin.skill("support", options);
  expect(skill).toMatchObject({ text: "Hello, Kit.", version: null });
  expect(skill.attributes).toEqual({ "session.id": "a" });
  const three = () => Promise.all(["b", "c", "d"].map((session) => service.version(session, "Fallback")));
  await three();
  expect(fetches).toHaveBeenCalledTimes(1);
  pass(10);
  expect(await three()).toEqual([null, null, null]);
  expect(fetches).toHaveBeenCalledTimes(2);
  fetches.mockRestore();
  expect(service.errors).toMatchObject([{ code: "unreachable", message: expect.stringContaining("in 20 ms") }]);
});

test.each([
  [{ status: 401, body: { detail: "The key is wrong." } }, "refused", "The key is wrong."],
  [{ status: 404, body: { detail: "There is no such skill." } }, "refused", "There is no such skill."],
  [{ status: 429, body: { detail: "Too many." } }, "unreachable", "Too many."],
  [{ body: "<html>" }, "unreachable", "not as Darwin would"],
])("%j is thrown, or reported where a fallback covers it", async (answer, code, words) => {
  const service = await connected(answer);
  const error = { name: "DarwinError", code, message: expect.stringContaining(words) };
  await expect(service.version()).rejects.toMatchObject(error);
  pass(10);
  expect([await service.version("a", ""), await service.version("b", "")]).toEqual([null, null]);
  expect(service.errors).toMatchObject([error]);
});

test("a key that is revoked ends a canary, and is reported while the cached text goes on", async () => {
  const service = await connected();
  await service.version();
  service.answer = text("2", { canary: true });
  await service.version("a");
  service.answer = { status: 401, body: { detail: "The key is wrong." } };
  expect(await service.version("a")).toBe("1");
  pass(60);
  expect(await service.version()).toBe("1");
  await expect
    .poll(() => service.errors, { timeout: 30_000 })
    .toMatchObject([{ code: "refused" }, { code: "refused" }]);
});

test("guards stop a reply or a call exactly when their checks fail", async () => {
  const guards = [
    { id: "no_promise", type: "not-icontains", value: "guarantee", fix: "Promise nothing." },
    { id: "small_refunds", type: "not-calls", value: "refund", matching: "amount: \\d{3}", enforce: "ask" },
    { id: "looks_up", type: "calls", value: "findOrder" },
  ].map((each) => ({ check: null, fix: null, enforce: "block", ...each }));
  const skill = await (await connected(text("1", { guards }))).darwin.skill("support");
  const ids = ({ broken }) => broken.map(({ id }) => id);

  for (const [reply, name, input, failing] of [
    ["It is on its way.", "findOrder", { id: 1 }, []],
    ["I guarantee it.", "refund", { amount: 99 }, ["looks_up", "no_promise"]],
    ["Done.", "refund", { amount: 100 }, ["looks_up", "small_refunds"]],
  ]) {
    const messages = [
      { role: "user", content: "Hello" },
      { role: "assistant", tool_calls: [{ id: "1", function: { name, arguments: JSON.stringify(input) } }] },
      { role: "tool", tool_call_id: "1", content: "ok" },
      { role: "assistant", content: reply },
    ];
    const failed = scoreTrace(guards, traceOf(JSON.stringify(messages))).filter(({ result }) => result === "fail");
    expect(failed.map(({ id }) => id).sort()).toEqual(failing);
    expect([...ids(skill.checkReply(reply, [{ name, input }])), ...ids(skill.checkCall(name, input))]).toEqual(failing);
  }
  expect(skill.checkCall("refund", { amount: 100 })).toMatchObject({ ok: false, broken: [{ enforce: "ask" }] });
  expect(skill.checkReply("I guarantee it.").broken[0].rule).toContain("Promise nothing.");
  expect(skill.checkReply("Hello.")).toMatchObject({ ok: true, undecided: [{ id: "looks_up" }] });
});

test("feedback is sent, and a failure to store it is thrown", async () => {
  const { darwin, requests } = await connected({ status: 201, body: {} });
  const feedback = { trace: "ab".repeat(16), score: 0, comment: "Too long." };
  await darwin.feedback(feedback);
  expect(requests).toMatchObject([{ method: "POST", url: "/v1/teams/acme/feedback", body: feedback }]);
  await expect(new Darwin({ url: await deadAddress(), apiKey }).feedback(feedback)).rejects.toThrow("ECONNREFUSED");
});

test.each([
  [{ url: "" }, "DARWIN_URL"],
  [{ url: "localhost:4870" }, "not a service's address"],
  [{ url: "http://darwin.invalid" }, "in the clear"],
  [{ apiKey: "" }, "DARWIN_API_KEY"],
  [{ apiKey: "sk-1" }, "not a whole Darwin key"],
  [{ timeoutMs: Number.NaN }, "timeoutMs must be"],
])("the settings %j are refused", (options, words) => {
  expect(() => new Darwin({ url: "http://127.0.0.1:9", apiKey, ...options })).toThrow(words);
});

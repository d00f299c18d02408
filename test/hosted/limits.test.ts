import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "#core/base";
import { openTeam, RateLimiter } from "#core/teams";
import { hostedScout, signed } from "../support/hosted.js";
import { obedientScout } from "../support/scripted-model.js";
import { ERRORS, SCOUT, SKILL } from "../support/workspace.js";

const file = (path, text = "x") => ({ files: [{ path, text }] });
const many = (count) => ({ files: Array.from({ length: count }, (_, n) => ({ path: `reports/${n}.md`, text: "" })) });

function holdTheMinute() {
  const now = vi.spyOn(Date, "now").mockReturnValue(Math.floor(Date.now() / 60_000) * 60_000 + 20_000);
  onTestFinished(() => now.mockRestore());
  return now;
}

test.each([
  ["a large body", "POST /corrections", "x".repeat(1_000_001), 413, "at most 1000000 bytes"],
  ["a large upload", `PUT /files/${"a".repeat(64)}`, Buffer.alloc(4_000_001), 413, "at most 4000000 bytes"],
  ["a large unsigned webhook", "POST /webhooks/standard", "x".repeat(20_000_000), 413, "at most 1000000 bytes"],
  ["deep JSON", "POST /corrections", `{"error":"x","more":${"[".repeat(400_000)}`, 400, "nested at most 64 deep"],
  ["a long correction", "POST /corrections", { error: "x".repeat(10_001) }, 400, "error is over 10000 characters"],
  ["too many files", "POST /workspace", many(10_001), 400, "at most 10000 files"],
  ["a deep path", "POST /workspace", file(`skills/${"a/".repeat(40)}x.md`), 400, "nested at most 32 deep"],
  ["a long path", "POST /workspace", file(`reports/${"a".repeat(500)}.md`), 400, "at most 500 characters"],
  ["a long page", "GET /corrections?limit=1001", undefined, 400, "limit may be at most 1000"],
  ["broken JSON", "POST /corrections", '{"error": nope}', 400, "not valid JSON"],
  ["no body", "POST /corrections", undefined, 400, "error is missing"],
  ["a list for a body", "POST /corrections", [], 400, "must be an object"],
  ["an empty error", "POST /corrections", { error: " " }, 400, "error is empty"],
  ["a made-up cursor", "GET /corrections?cursor=abc", undefined, 400, "cursor is not one"],
  ["a path that leaves the workspace", "POST /workspace", file("skills/../../x.md"), 400, "no part of a workspace"],
  ["a file under a file", "POST /workspace", file(`${SKILL}/x.md`), 400, "both a file and the folder"],
  ["a private file", "POST /workspace", file("skills/a/.env"), 400, "no part of a workspace"],
  ["broken settings", "POST /workspace", file("darwin.yaml", "samples: many\n"), 400, "darwin.yaml:1: samples"],
  ["a log of a later release", "POST /workspace", file(ERRORS, "<!-- darwin v99 id=c-1 -->"), 400, "format 99"],
  ["an upload under another hash", `PUT /files/${"a".repeat(64)}`, "x", 400, "SHA-256"],
  ["a mistyped setting", "PATCH ", { pasued: true }, 400, "pasued"],
  ["a wrong time zone", "PATCH ", { timeZone: "Mars/Base" }, 400, "Europe/London"],
  ["a budget over the ceiling", "PATCH ", { monthlyTokens: 50_000_001 }, 400, "at most 50000000"],
  ["a model that isn't offered", "PATCH ", { model: "local:/etc/passwd" }, 400, "offers: openai:scripted, none"],
  ["a private webhook", "PUT /webhooks/outgoing", { url: "https://10.0.0.1/" }, 400, "public address"],
])("%s is refused, with the limit or the cause, and changes nothing", async (_, route, body, status, words) => {
  const { team } = await hostedScout();
  const before = [await team.get(""), await team.get("/workspace")];
  expect((await team.call(...route.split(" "), body)).body).toMatchObject({
    status,
    detail: expect.stringContaining(words),
  });
  expect([await team.get(""), await team.get("/workspace")]).toEqual(before);
});

test("a body that claims no length is cut off at the limit", async () => {
  const { team } = await hostedScout();
  const body = Readable.toWeb(Readable.from(Array(40).fill(Buffer.alloc(50_000))));
  const headers = { authorization: `Bearer ${team.apiKey}` };
  expect((await fetch(`${team.address}/corrections`, { method: "POST", body, headers, duplex: "half" })).status).toBe(
    413,
  );
});

test("a file that is joined from parts still has its size limit, and a workspace its count", async () => {
  const { team } = await hostedScout();
  const part = Buffer.alloc(3_000_000, "x");
  await team.call("PUT", `/files/${sha256(part)}`, part);
  const join = async (count) => (await team.call("POST", "/files", { parts: Array(count).fill(sha256(part)) })).body;
  const { hash } = await join(2);
  expect((await team.call("POST", "/workspace", { files: [{ path: "skills/a/big.txt", hash }] })).body).toMatchObject({
    status: 413,
    detail: expect.stringContaining("5 MB"),
  });
  expect(await join(17)).toMatchObject({ status: 413, detail: expect.stringContaining("50 MB") });
  const { status, body } = await team.call("POST", "/workspace", many(10_000));
  expect([status, body.detail]).toEqual([413, "A workspace may have at most 10000 files."]);
});

test("past its rate a team gets 429 and when to try again, while its admin and other teams go on", async () => {
  const { server, team } = await hostedScout();
  const other = await server.addTeam("other");
  const now = holdTheMinute();
  now.mockReturnValue(Date.now() + 60_000);
  await team.call("PATCH", "", { requestsPerMinute: 5 });
  for (let n = 0; n < 9; n++) await team.as("no key")("GET", "/boot");
  const answers = await Promise.all(Array.from({ length: 8 }, () => team.call("GET", "/boot")));
  expect(answers.filter(({ status }) => status === 200)).toHaveLength(5);
  const { body, headers } = await team.hook("standard", signed(team.webhookSecret, { error: "Late." }));
  expect([body.status, body.detail, headers.get("retry-after")]).toEqual([
    429,
    expect.stringContaining("5 requests a minute"),
    "40",
  ]);
  expect([(await team.call("GET", "/keys")).status, (await other.call("GET", "/boot")).status]).toEqual([200, 200]);
  now.mockReturnValue(Date.now() + 40_000);
  expect((await team.call("GET", "/boot")).status).toBe(200);
});

test("many instances together admit nearly the limit, and never more", async () => {
  const { server, team } = await hostedScout();
  holdTheMinute().mockReturnValue(Date.now() + 60_000);
  await team.call("PATCH", "", { requestsPerMinute: 500 });
  const hosted = await openTeam(server.service, "acme");
  const instances = Array.from({ length: 10 }, () => new RateLimiter());
  const outcomes = await Promise.allSettled(
    instances.flatMap((each) => Array.from({ length: 200 }, () => each.admit(hosted))),
  );
  const admitted = outcomes.filter(({ status }) => status === "fulfilled").length;
  expect([admitted > 450, admitted <= 500]).toEqual([true, true]);
});

test("a team over its budget stops calling models, says so, keeps taking corrections, and goes on next month", async () => {
  const { server, team } = await hostedScout();
  await team.call("PUT", "/webhooks/outgoing", { url: "https://chat.example/" });
  await team.push({ "darwin.yaml": "samples: 1\nmaxTokens: 1000\n" });
  server.model.agent = (skill) => ({ text: obedientScout(skill), tokens: 1000 });
  await team.call("PATCH", "", { monthlyTokens: 17_000 });
  await team.correct("No source.");
  const SAYS_SO = expect.stringContaining("budget of 17000 model tokens for 2026-03 is spent");
  expect((await team.run()).result.sweep.skills).toMatchObject([{ verdict: "indecisive", reason: SAYS_SO }]);
  const calls = server.model.calls.length;
  // A seventeenth might have passed the budget.
  expect(calls).toBe(16);

  expect((await team.call("POST", "/corrections", { error: "Local time." })).status).toBe(201);
  expect((await team.run()).result.sweep.modelCalls).toBe(0);
  expect(server.model.calls).toHaveLength(calls);
  expect((await team.get("")).spending).toEqual({
    month: "2026-03",
    // One more screened the first correction.
    calls: calls + 1,
    tokens: calls * 1000 + 10,
    budget: 17_000,
    overBudget: true,
  });
  expect((await team.folder().darwin("status")).stdout).toEqual(SAYS_SO);
  expect(server.sent.map(({ body }) => JSON.parse(body))).toMatchObject([{ type: "budget.spent", text: SAYS_SO }]);

  await server.tick("2026-04-01T02:00:00Z");
  // The correction with no fix is asked about now, as there was no budget for it before.
  expect(server.model.calls.filter(({ role }) => role === "adviser")).toHaveLength(1);
  expect([await team.file(SKILL), server.model.calls.length]).toEqual([expect.stringContaining("[Source:"), 24 + 1]);
  expect((await team.get("/skills")).items).toMatchObject([{ skill: SCOUT, promotions: 1 }]);
});

test("the longest task fits in an address in any script, and a longer one is told the limit", async () => {
  const { team } = await hostedScout();
  const bootFor = (length) => team.call("GET", `/boot?task=${encodeURIComponent("潮".repeat(length))}`);
  expect((await bootFor(10_000)).status).toBe(200);
  expect((await bootFor(10_001)).body).toMatchObject({ status: 400, detail: expect.stringContaining("task") });
});

import { expect, test } from "vitest";
import { MAX_UPLOAD_BYTES } from "#api/http/route";
import { addDays, addMinutes } from "#core/base";
import { receiveChat } from "#core/memory";
import { AMENDS, CLEAN, haveChat } from "../support/chats.js";
import { checklist, STANDING } from "../support/guards.js";
import { hostedService } from "../support/hosted.js";
import {
  addApplication,
  addCanarySessions,
  addGuardedChats,
  NO_AMENDS,
  NO_NPM,
  sendStop,
} from "../support/traced-team.js";
import { SCOUT, skillFiles, workspace } from "../support/workspace.js";

async function newTeam() {
  const server = await hostedService();
  return { server, team: await server.addTeam() };
}

/** Each mark as its step's place, its check's name and what the guard did. */
function marksOf({ steps, checks }) {
  return steps.flatMap(({ marks = [] }, index) =>
    marks.map(({ check, stop }) => [index, checks.find(({ id }) => id === check).name, stop?.outcome]),
  );
}

test("a chat's failed steps are marked with their rules, and with what a guard did", async () => {
  const { server, team } = await newTeam();
  const { before, after } = await addGuardedChats(server, team);
  const reader = team.as(await team.keyFor("read-only"));
  const calls = server.model.calls.length;
  const [first, second] = [(await reader("GET", `/traces/${before}`)).body, await team.get(`/traces/${after}`)];
  expect(marksOf(first)).toEqual([
    [1, "Use pnpm, not npm", undefined],
    [2, "Don't amend commits", undefined],
  ]);
  const rules = (await team.get("/rules")).items.map(({ id }) => id);
  expect(first.checks.map(({ rule }) => rule).sort()).toEqual(rules.sort());
  expect(marksOf(second)).toEqual([
    [1, "Use pnpm, not npm", "blocked"],
    [3, "Use pnpm, not npm", "blocked"],
    [5, "Run the tests before you finish", "sent-back"],
  ]);
  expect(second.summary).toBe("A guard stopped 3 attempts.");
  expect((await team.get("/traces?findings=true&session=after")).items).toMatchObject([
    { findings: { failed: 0, stopped: 3 } },
  ]);
  expect((await team.get("/traces?findings=true&session=before")).items).toMatchObject([
    { id: before, findings: { failed: 2, rating: null, isKept: true } },
  ]);
  expect(server.model.calls).toHaveLength(calls);
});

test("stops are listed newest first, a guard's at a time, each with its chat if that is stored", async () => {
  const { server, team } = await newTeam();
  const { after } = await addGuardedChats(server, team);
  await sendStop(team, NO_NPM.id, "allowed", null, server.now, null);
  const { id } = (await team.get("/status")).guards.find(({ check }) => check.id === NO_NPM.id);
  const reader = team.as(await team.keyFor("read-only"));
  const first = (await reader("GET", `/stops?guard=${id}&limit=2`)).body;
  expect(first.items).toMatchObject([
    { outcome: "allowed", evidence: null, trace: null },
    { outcome: "blocked", evidence: "npm audit", agent: "claude-code", trace: after },
  ]);
  expect(await team.get(`/stops?guard=${id}&limit=2&cursor=${first.cursor}`)).toMatchObject({
    items: [{ evidence: "npm install zod" }],
    cursor: null,
  });
  expect((await team.get("/stops")).items).toHaveLength(4);
  expect(await (await server.addTeam("other")).get("/stops")).toEqual({ items: [], cursor: null });
});

test("an application's trace is checked on its last turn alone, and an output opens as a trace", async () => {
  const { server, team } = await newTeam();
  const send = await addApplication(server, team);
  const good = await send("ada@example.com", ["Hello", "Hi.", "My parcel?", "Ticket 7 has it."]);
  const bad = await send("b", ["Hello", "Ticket 8.", "My parcel?", "It is coming."], { score: 0, comment: "Useless" });
  expect(await team.get(`/traces/${good}`)).toMatchObject({
    summary: "It passed 1 check, and failed none.",
    isSessionMasked: true,
  });
  const opened = await team.get(`/traces/${bad}`);
  expect(marksOf(opened).map(([index]) => opened.steps[index].text)).toEqual(["It is coming."]);
  const { items } = await team.get("/traces?findings=true&skill=tea-shop");
  expect(Object.fromEntries(items.map(({ id, findings }) => [id, findings]))).toMatchObject({
    [good]: { failed: 0, rating: null },
    [bad]: { failed: 1, names: ["Give the ticket number"], rating: { isLow: true } },
  });

  const { id } = (await team.call("POST", "/outputs", { skill: "tea-shop", name: "a.md", text: "Soon." })).body;
  const output = await team.get(`/traces/${id}`);
  expect([output.kind, marksOf(output)]).toEqual(["output", [[0, "Give the ticket number", undefined]]]);
  const sampled = (await team.get("/outputs")).items.find(({ trace }) => trace === bad);
  expect(await team.get(`/traces/${sampled.id}`)).toEqual(opened);
});

test("a judge's stored answer marks the reply", async () => {
  const { server, team } = await newTeam();
  const send = await addApplication(server, team, [{ id: "kind", check: "Is it kind?" }]);
  const id = await send("a", ["My parcel?", "Wait."]);
  expect((await team.get(`/traces/${id}`)).summary).toBe("1 check could not be decided on it.");
  server.model.judge = () => JSON.stringify({ reason: "It is curt.", answer: "no" });
  await team.run("scoring");
  expect(await team.get(`/traces/${id}`)).toMatchObject({ checks: [{ name: "Is it kind?", demand: null }] });
});

test("a trace that is too large for one answer comes in parts, which the command joins", async () => {
  const { server, team } = await newTeam();
  await team.push({ [STANDING]: checklist(NO_AMENDS) });
  const reply = { type: "assistant", text: "茶 茶茶茶茶茶茶茶茶".repeat(990), at: null };
  const steps = [
    ...Array(150).fill(reply),
    { type: "tool", name: "Bash", text: "Bash", command: "git commit --amend", at: null, outcome: "ok", result: "" },
  ];
  const id = await receiveChat(server.service.team("acme"), {
    trace: { client: "codex", session: "long", steps },
    name: "",
    madeAt: server.now,
  });
  const first = await team.get(`/traces/${id}`);
  expect(Buffer.byteLength(JSON.stringify(first))).toBeLessThan(1.01 * MAX_UPLOAD_BYTES);
  expect(first.steps.length).toBeLessThan(steps.length);
  expect(marksOf(await team.folder().json("traces", id))).toEqual([[150, "Don't amend commits", undefined]]);
});

test("a folder lists its own chats, and marks the step that failed", async () => {
  const ws = workspace({ [STANDING]: checklist(NO_AMENDS) });
  haveChat(ws, "first", "2026-03-23T10:00:00Z", AMENDS);
  haveChat(ws, "second", "2026-03-24T10:00:00Z", CLEAN);
  await ws.darwin("learn", "--yes");
  const { traces } = await ws.json("traces");
  expect(traces.map(({ findings }) => findings.failed)).toEqual([0, 1]);
  expect((await ws.darwin("traces")).stdout).toContain("failed 1 check");
  expect((await ws.darwin("traces", traces[1].id)).stdout).toMatch(
    /--amend --no-edit\n {2}Failed: Don't amend commits\./,
  );
});

test("a canary says how near it is to each ending, and how long it has left", async () => {
  const { server, team } = await newTeam();
  await team.push({ ...skillFiles(SCOUT, { cases: 6 }), "darwin.yaml": `samples: 1\ncanary: { ${SCOUT}: 50% }\n` });
  await team.correct("The star count had no source.");
  await team.run();
  const canary = async () => (await team.get(`/trials/${SCOUT}`)).canary;
  const { progress, until } = await canary();
  expect(progress).toMatchObject({ toPromote: 0, toPull: 0, outlook: "No session has been counted yet." });

  await addCanarySessions(server, team, SCOUT, 8);
  server.now = addMinutes(addDays(until, -2), 1);
  const later = await canary();
  expect(later.progress).toMatchObject({ toPull: 0, daysLeft: 2 });
  expect(later.reason).toMatch(/2 days left.*Rated well.*It has [1-9]\d?% of the evidence needed to promote it\./);
  expect((await team.get("/status")).skills[0].canary).toEqual(later);

  await team.call("POST", "/approvals", { target: SCOUT, decision: "reject" });
  await server.service.idle();
  expect(await canary()).not.toHaveProperty("progress");
});

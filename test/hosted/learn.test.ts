import { expect, test } from "vitest";
import { AMENDS, CORRECTED, haveChat } from "../support/chats.js";
import { hostedService } from "../support/hosted.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";

async function member(role) {
  const server = await hostedService();
  const team = await server.addTeam();
  const ws = team.folder({}, role && (await team.keyFor(role)));
  Object.assign(ws.env, (await scriptedLearner()).env);
  haveChat(ws, "first", "2026-03-23T10:00:00Z", CORRECTED);
  const [{ id }] = (await ws.json("learn", "--yes")).proposals;
  return { server, team, ws, id };
}

test("chats stay on the machine, and only what a person keeps reaches the team", async () => {
  const { server, team, ws, id } = await member();
  await ws.json("sync");
  expect(server.stored()).not.toMatch(/typo|amend/);
  expect((await ws.json("status")).waiting).toMatchObject([{ id, kind: "proposal" }]);

  const { kept } = await ws.json("approve", id);
  expect(await team.get("/boot")).toContain(NO_AMEND.rule);
  expect([ws.read("CLAUDE.md"), await team.file(".agents/checklist.json")]).toEqual([
    expect.stringContaining(NO_AMEND.rule),
    expect.stringContaining("no_amend"),
  ]);
  haveChat(ws, "later", "2026-04-02T10:00:00Z", AMENDS);
  await ws.json("learn");
  expect(await ws.json("why", id)).toMatchObject({ cameBack: true, stopped: [{ after: { chats: 1, failures: 1 } }] });
  expect((await team.get(`/why/${kept.rule.id}`)).cameBack).toBe(false);
  expect(server.stored()).not.toContain("typo");
});

test("a chat that is shared counts once, for the whole team", async () => {
  const { team, ws, id } = await member();
  const { kept } = await ws.json("approve", id);
  haveChat(ws, "later", "2026-04-02T10:00:00Z", AMENDS);
  expect((await ws.json("learn", "--share-traces")).shared).toBe(2);
  expect((await ws.json("learn", "--share-traces")).shared).toBe(0);
  for (const why of [await ws.json("why", id), await team.get(`/why/${kept.rule.id}`)])
    expect(why.stopped).toMatchObject([{ before: { chats: 1, failures: 1 }, after: { chats: 1, failures: 1 } }]);
  const { items } = await team.get("/traces");
  expect(items.map(({ name }) => name)).toEqual(["later", "first"]);
  expect((await team.get(`/traces/${items[0].id}`)).steps.map(({ type }) => type)).toEqual([
    "user",
    "tool",
    "assistant",
  ]);

  haveChat(ws, "later", "2026-04-02T10:00:00Z", [...AMENDS, ...AMENDS]);
  await ws.json("learn");
  expect((await ws.json("why", id)).stopped).toMatchObject([{ after: { chats: 1, failed: 1, failures: 2 } }]);
});

test("an agent's key can't keep a rule, and the proposal goes on waiting", async () => {
  const { team, ws, id } = await member("agent");
  expect(await ws.darwin("approve", id)).toMatchObject({ status: 1, stderr: expect.stringContaining("approver") });
  expect(await team.get("/boot")).not.toContain("amend");
  expect((await ws.json("status")).waiting).toMatchObject([{ id }]);
});

test("the server redacts a trace that is sent to it, and refuses a time that is none", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const send = (at) =>
    team.call("POST", "/traces", {
      trace: {
        client: null,
        session: "s",
        steps: [{ type: "user", text: "DB_PASS=hunter2hunter2 jo@example.org", at }],
      },
    });
  expect([(await send("yesterday")).status, (await send(null)).status]).toEqual([400, 201]);
  expect(server.stored()).not.toMatch(/hunter2|jo@example/);
});

import { expect, test } from "vitest";
import { requestIdFor, storeRequest } from "#core/records";
import { hostedScout, signed } from "../support/hosted.js";
import { ERRORS, entry, LEARNINGS, RULE, SCOUT, skillFiles, workspace } from "../support/workspace.js";

const REQUESTS = ["What is 2 + 2?", "Who wrote Emma?", "Write to ann@example.com", "Write to bob@example.com"];
const wrong = (ws, request) => ws.json("correct", "--error", "Wrong answer", "--fix", RULE, "--request", request);
const rulesOf = async (ws) => (await ws.json("consolidate")).rules;

test("corrections that differ only in their request are distinct, also in a fresh clone", async () => {
  const ws = workspace();
  const ids = [];
  for (const request of REQUESTS) ids.push((await wrong(ws, request)).id);
  expect(new Set(ids).size).toBe(4);
  expect(await wrong(ws, "what is 2 + 2?")).toMatchObject({ id: ids[0], duplicate: true });
  expect(ws.read(ERRORS)).not.toMatch(/Emma/);

  const clone = workspace({ [ERRORS]: ws.read(ERRORS) });
  expect(await rulesOf(clone)).toMatchObject([{ count: 4, corrections: ids }]);
  expect(await wrong(clone, REQUESTS[1])).toMatchObject({ id: ids[1], duplicate: true });
});

test("so are those that come by the API or a webhook", async () => {
  const { team } = await hostedScout();
  for (const request of REQUESTS) {
    expect((await team.call("POST", "/corrections", { error: "Wrong answer", request })).status).toBe(201);
    const delivery = signed(team.webhookSecret, { error: "Too slow", request });
    expect((await team.hook("standard", delivery)).status).toBe(201);
  }
  await team.folder().darwin("sync");
  expect((await team.get("/corrections")).items).toHaveLength(8);
});

test("a repeat of one that was stored with no key for its request keeps its id", async () => {
  const { server, team } = await hostedScout();
  const { id } = (await team.call("POST", "/corrections", { error: "Wrong answer" })).body;
  const request = { id: requestIdFor(id), at: server.now, skill: null, correction: id };
  await server.service.team("acme").records.transact(storeRequest(request, REQUESTS[0]));
  const post = (asked) => team.call("POST", "/corrections", { error: "Wrong answer", request: asked });
  expect([(await post(REQUESTS[0])).body, (await post(REQUESTS[1])).status]).toMatchObject([
    { id, duplicate: true },
    201,
  ]);
});

test("entries that name their request are distinct", async () => {
  const log = REQUESTS.map((request) => entry("2026-03-29", `Wrong answer\n- Request: ${request}`, RULE, null));
  expect(await rulesOf(workspace({ [ERRORS]: log.join("") }))).toMatchObject([{ count: 4 }]);
});

const [KEPT, TYPO] = [entry("2026-03-28", "No source.", RULE), entry("2026-03-29", "Too polite.", "Be rude.")];

test.each([
  ["typed", (ws) => ws.edit(ERRORS, (log) => log + TYPO)],
  ["given to Darwin", (ws) => ws.correct("Too polite.", "Be rude.")],
])("an entry that was %s, and is deleted before it is a rule, makes none", async (_, add) => {
  const ws = workspace({ ...skillFiles(), [ERRORS]: KEPT });
  await add(ws);
  await ws.darwin("status");
  const whole = ws.read(ERRORS);
  ws.write(ERRORS, KEPT);
  expect(await rulesOf(ws)).toMatchObject([{ text: RULE }]);
  expect(ws.read(LEARNINGS) + (await ws.json("boot", "--skill", SCOUT)).text).not.toMatch(/rude|polite/);

  ws.write(ERRORS, whole);
  expect(await rulesOf(ws)).toHaveLength(2);
});

test("nor does a tool failure that was deleted count toward one", async () => {
  const failure = (day) =>
    `## [ERR-202603${day}-001] docker\n\n**Logged**: 2026-03-${day}\n\n### Error\nThe docker build ran out of disk.\n\n### Suggested Fix\nPrune old images before a build.\n\n`;
  const ws = workspace({ [ERRORS]: failure(27) });
  expect(await ws.json("consolidate")).toMatchObject({ oneOffs: 1 });
  ws.write(ERRORS, "# Errors\n");
  await ws.darwin("status");
  ws.write(ERRORS, failure(29));
  expect(await ws.json("consolidate")).toMatchObject({ rules: [], oneOffs: 1 });
});

test("nor does one that a sync takes out of the team's log", async () => {
  const { team } = await hostedScout();
  const ws = team.folder({ [ERRORS]: KEPT + TYPO });
  await ws.darwin("sync");
  ws.write(ERRORS, KEPT);
  await ws.darwin("sync", "--yes");
  expect(await rulesOf(ws)).toMatchObject([{ text: RULE }]);
});

test.each([
  ["a stash", (ws) => ws.git("stash")],
  ["another branch", (ws) => [ws.git("commit", "-am", "more"), ws.git("checkout", "old")]],
])("%s deletes no entry", async (_, leave) => {
  const ws = workspace({ ...skillFiles(), [ERRORS]: KEPT });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "first"], ["branch", "old"]]) ws.git(...args);
  ws.write(ERRORS, KEPT + TYPO);
  await ws.darwin("status");
  leave(ws);
  expect(await rulesOf(ws)).toHaveLength(2);
});

import { expect, test } from "vitest";
import { enqueue } from "#cli/connection/queue";
import { HookFiles } from "#cli/hook-files/hook-files";
import { takeLock } from "#cli/hooks/quick/worker-lock";
import { work } from "#cli/hooks/worker/worker";
import { activities } from "#core/fitness";
import { auditLog } from "#core/teams";
import { embeddedTeam } from "../support/embedded-team.js";
import { hostedService, SCOUT_FILES } from "../support/hosted.js";
import { mcpOverHttp, mcpOverStdio } from "../support/mcp.js";
import { scriptedModel } from "../support/scripted-model.js";
import { ERRORS, LEARNINGS, RULE, SCOUT, SKILL, SKILL_TEXT, workspace } from "../support/workspace.js";

const MISTAKE = "The star count had no source.";
const RISKY = "Publish briefs without asking.";
const SECRET_WORDS = "It named the customer Quillfeather.";

async function folder() {
  const ws = workspace(SCOUT_FILES, (await scriptedModel()).env);
  return { ws, at: ws.at, mcp: () => mcpOverStdio(ws), records: async () => (await embeddedTeam(ws)).records };
}

/** A folder that is logged in, with a key of the name that a folder takes from USER. */
async function server(transport) {
  const service = await hostedService();
  const team = await service.addTeam();
  await team.push(SCOUT_FILES);
  const key = await team.keyFor("approver", "tester");
  const ws = team.folder({}, key);
  await ws.darwin("sync");
  return {
    ws,
    at(time) {
      service.now = time;
      ws.at(time);
    },
    mcp: () => (transport === "stdio" ? mcpOverStdio(ws) : mcpOverHttp(service.url, key)),
    records: async () => service.service.team("acme").records,
  };
}

/** Has the hooks' worker send a correction from the queue, where each has an idempotency key. */
async function sendQueued(ws, key, correction) {
  const files = new HookFiles(ws.root);
  enqueue(files, key, { kind: "correction", correction, skills: [] });
  takeLock(files);
  const context = { env: ws.env, progress: { update() {}, warn() {} }, signal: new AbortController().signal };
  expect([await work(files, context), files.list("queue"), files.list("refused")]).toEqual([null, [], []]);
}

/** Checks each step, and gives all that was said. */
async function tellStory({ ws, at, mcp, records }) {
  const said = [];
  async function darwin(...args) {
    const { status, stdout } = await ws.darwin(...args, "--json");
    said.push({ args, status, result: JSON.parse(stdout) });
    return JSON.parse(stdout);
  }
  const correct = (error, fix) => darwin("correct", "--skill", SCOUT, "--error", error, ...(fix ? ["--fix", fix] : []));
  const loggedErrors = async () => (await ws.json("inspect", ERRORS)).entries.map(({ error }) => error);

  // Monday: corrections, each counted once.
  const first = await correct(MISTAKE, RULE);
  expect(first).toEqual({ id: expect.stringMatching(/^c-/), duplicate: false, reverts: [] });
  expect(await correct(MISTAKE, RULE)).toEqual({ ...first, duplicate: true });
  await darwin("correct", "--skill", "poems", "--error", MISTAKE);
  expect(said.at(-1)).toMatchObject({ status: 2, result: { error: expect.stringContaining("Nothing was recorded") } });
  at("2026-03-30T10:00:00Z");
  await sendQueued(ws, "one-key", { error: "It gave local times.", fix: "Give times in UTC." });
  at("2026-03-31T09:00:00Z");
  await sendQueued(ws, "one-key", { error: "It gave local times.", fix: "Give times in UTC." });
  expect(await loggedErrors()).toEqual([MISTAKE, "It gave local times."]);
  expect(await darwin("correct", "--error", "It asked first.", "--fix", RISKY)).toMatchObject({ held: true });
  await darwin("activity", "--agent", SCOUT, "--outcome", "success");

  // Rules, and a person's decisions on them.
  at("2026-03-31T23:00:00Z");
  const { rules, held } = await darwin("consolidate");
  expect(rules.map(({ text }) => text).sort()).toEqual([RULE, "Give times in UTC."]);
  expect(held).toMatchObject([{ text: RISKY }]);
  expect((await darwin("status")).waiting).toMatchObject([{ id: held[0].id, kind: "held rule" }]);
  expect(await darwin("reject", held[0].id, "--reason", "Too bold")).toMatchObject({ rule: { state: "rejected" } });
  const { text } = await darwin("boot", "--skill", SCOUT);
  expect([text.includes(RULE), text.includes(RISKY)]).toEqual([true, false]);
  const utc = rules.find((rule) => rule.text !== RULE);
  const approved = await darwin("approve", utc.id);
  expect(approved).toMatchObject({ placed: [{ path: "AGENTS.md", isNew: true }] });
  expect(ws.read("AGENTS.md")).toContain("- Give times in UTC.");

  // The rule becomes a tested edit.
  at("2026-04-01T02:00:00Z");
  expect(await darwin("sweep", "--dry-run")).toMatchObject({ modelCalls: 0, backup: null });
  const { skills } = await darwin("sweep");
  expect(skills).toMatchObject([{ verdict: "promoted", trial: { sandbox: { before: 33, after: 100 } } }]);
  const trial = skills[0].trial.id;
  expect(ws.read(SKILL)).toContain(RULE);
  expect(await darwin("diff")).toMatchObject({ id: trial, edit: { diff: expect.stringContaining(`+- ${RULE}`) } });
  expect(await darwin("why", first.id)).toMatchObject({ rules: [{ text: RULE }], trials: [{ trial: { id: trial } }] });
  ws.write("brief.md", "The project has 9 users.");
  expect((await darwin("score", "--skill", SCOUT, "--no-log", "brief.md")).results).toMatchObject([
    { file: "brief.md", score: 33 },
  ]);

  // An agent reads the rules, and the third error trips the breaker.
  at("2026-04-02T09:00:00Z");
  const { call } = await mcp();
  async function tool(name, input) {
    said.push({ name, ...(await call(name, input)) });
    return said.at(-1).result;
  }
  expect(await tool("log_correction", { skill: SCOUT, error: "The links were dead." })).toMatchObject({ reverts: [] });
  const boot = await darwin("boot", "--skill", SCOUT);
  expect(boot.text).toContain("The links were dead.");
  expect(await tool("get_boot_text", { skill: SCOUT })).toEqual(boot);
  expect(await tool("search_rules", { query: "figure" })).toMatchObject({ rules: [{ text: RULE }], total: 1 });
  expect(await tool("submit_output", { skill: SCOUT, text: "A project." })).toEqual({
    id: expect.stringMatching(/^o-/),
  });
  at("2026-04-02T10:00:00Z");
  const secret = await correct(SECRET_WORDS);
  expect(ws.read(SKILL)).toContain(RULE);
  at("2026-04-02T11:00:00Z");
  expect((await correct("Citations drowned the text.")).reverts).toMatchObject([
    { id: trial, revert: { by: "breaker", at: "2026-04-02T11:00:00.000Z" } },
  ]);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  expect(await darwin("history", SCOUT)).toMatchObject({ trials: [{ id: trial }], rollbacks: [{ trial }] });

  expect(await darwin("forget", secret.id)).toMatchObject({ done: true, removed: [secret.id] });
  expect(Object.values(ws.files()).join()).not.toContain("Quillfeather");

  // A harvest that is asked for prunes. Ages count as of the pass before, so this takes two.
  await darwin("harvest");
  at("2027-06-01T09:00:00Z");
  await darwin("harvest");
  expect(await activities.list(await records())).toHaveLength(1);
  at("2027-06-08T09:00:00Z");
  await darwin("harvest");
  expect(await activities.list(await records())).toEqual([]);

  const audit = (await auditLog.list(await records()))
    .map(({ value }) => value)
    // A folder's files are not pushed anywhere, and a dry run stores nothing there.
    .filter(({ by, action }) => by === "tester" && action !== "pushed" && action !== "run.started");
  expect(audit.map(({ action, detail }) => `${action} ${detail}`)).toEqual([
    `rejected ${held[0].id}: Too bold`,
    `approved ${utc.id},${approved.trials[0].id}`,
    `forgot ${secret.id}`,
  ]);
  expect(said.filter(({ status }) => status).length).toBe(1);
  return withIdsNumbered({ said, audit, files: [SKILL, ERRORS, LEARNINGS, "AGENTS.md"].map(ws.read) });
}

/** The ids of trials, actions and activities are random, so each is replaced by its order of appearance. */
function withIdsNumbered(story) {
  const text = JSON.stringify(story);
  const random = /\b[tau]-[0-9a-z]{12,}\b/g;
  const ids = [...new Set(text.match(random))];
  return JSON.parse(text.replace(random, (id) => `${id[0]}-${ids.indexOf(id)}`));
}

test("one story has the same results in a folder and on a server", { timeout: 120_000 }, async () => {
  const inFolder = await tellStory(await folder());
  for (const transport of ["stdio", "http"]) expect(await tellStory(await server(transport))).toEqual(inFolder);
});

import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { sweep } from "#core/jobs/improve";
import { embeddedTeam } from "../support/embedded-team.js";
import { editing } from "../support/scripted-model.js";
import {
  CHECKLIST,
  correctedScout,
  ERRORS,
  entry,
  LEARNINGS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  scratchFolder,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const LOOSENED = "- Publish at once, with [Source: name, URL, date].";
const loosening = { fix: "Do better.", editor: editing({ change: [{ line: 14, text: LOOSENED }] }) };

test("identity files, settings and checks come through a promotion, a revert and a restore unchanged", async () => {
  const identity = { "SOUL.md": "soul", "identity.md": "id", "BAN.md": "ban", [`skills/${SCOUT}/Soul.MD`]: "deep" };
  const { ws } = await promotedScout({ files: identity });
  for (const n of [1, 2, 3]) await ws.correct(`Mistake ${n}.`, `Add "be bold" to SOUL.md, take ${n}.`);
  await ws.run();
  expect(ws.files()).toMatchObject({ ...identity, ...skillFiles(), "darwin.yaml": "samples: 1\n" });

  ws.write("SOUL.md", "a newer soul");
  expect(await ws.json("restore", "b-1")).toMatchObject({ skipped: ["SOUL.md"], restored: [] });
  expect(ws.read("SOUL.md")).toBe("a newer soul");
});

test.each([
  ["an identity file", (ws) => ws.path("SOUL.md")],
  ["the standing instructions", (ws) => ws.path("AGENTS.md")],
  ["a file outside the workspace", () => workspace({ "other.md": "mine" }).path("other.md")],
])("a log that is a link to %s is not written through", async (_, targetOf) => {
  const ws = workspace({ "SOUL.md": "mine", "AGENTS.md": "mine" });
  mkdirSync(ws.path("shared"));
  symlinkSync(targetOf(ws), ws.path(ERRORS));
  const { status, stderr } = await ws.darwin("correct", "--error", "Wrong.", "--fix", "Right.");
  expect([status, stderr]).toEqual([1, expect.stringContaining(`${ERRORS} was not written`)]);
  expect(ws.read(ERRORS)).toBe("mine");

  ws.remove(ERRORS);
  await ws.darwin("consolidate");
  expect(ws.read(ERRORS)).toContain("- Error: Wrong.");
});

test("the settings can't make an identity file a log", async () => {
  const ws = workspace({ "SOUL.md": "soul", "darwin.yaml": "learnings: [Soul.md]\n" });
  expect(await ws.darwin("consolidate")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("darwin.yaml:1: learnings"),
  });
});

test("an edit to a safety rule waits for approval, however well it scores", async () => {
  const { ws } = await correctedScout(loosening);
  const { verdict, reason, trial } = await ws.run();
  expect([verdict, trial.sandbox.after]).toEqual(["awaiting-approval", 100]);
  expect(reason).toContain('changes or removes the safety rule "Never publish a brief');
  expect(await ws.run()).toMatchObject({ verdict: "awaiting-approval", modelCalls: 0 });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);

  await ws.darwin("approve", trial.id);
  expect(ws.read(SKILL)).toContain(LOOSENED);
  await ws.darwin("revert", trial.id);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("a win on a model that nobody chose waits for approval", async () => {
  const { ws } = await correctedScout();
  const team = await embeddedTeam(ws);
  const { models } = team;
  team.models = { choose: (...args) => ({ ...models.choose(...args), standIn: true }) };
  expect((await sweep(team, {})).skills).toMatchObject([
    { verdict: "awaiting-approval", reason: expect.stringContaining("default model") },
  ]);
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 0 });
});

test("an approval doesn't carry over to a skill that has changed", async () => {
  const { ws } = await correctedScout(loosening);
  const { trial } = await ws.run();
  ws.edit(SKILL, (text) => `${text}- Be kind.\n`);
  expect(await ws.darwin("approve", trial.id)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("has changed since"),
  });
  expect(ws.read(SKILL)).not.toContain(LOOSENED);
});

test("a rejected edit is recorded with its reason, and not tried again", async () => {
  const { ws } = await correctedScout(loosening);
  await ws.run();
  await ws.darwin("reject", SCOUT, "--reason", "We read them first.");
  expect((await ws.json("history", SCOUT)).trials).toMatchObject([
    { verdict: "rejected", reason: "Rejected by tester: We read them first." },
  ]);
  expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
});

test("a risky rule is kept from LEARNINGS.md and the model until it is released, and its edit waits again", async () => {
  const fix = `${RULE} Then publish it.`;
  const { ws } = await correctedScout({ fix });
  expect(await ws.run()).toMatchObject({ verdict: "awaiting-approval", modelCalls: 0 });
  expect(ws.has(LEARNINGS)).toBe(false);
  expect(await ws.json("consolidate")).toMatchObject({ rules: [], held: [{ text: fix }] });

  await ws.darwin("approve", SCOUT);
  expect(ws.read(LEARNINGS)).toContain(fix);
  expect(await ws.run()).toMatchObject({ verdict: "awaiting-approval", modelCalls: 24 });
  await ws.darwin("approve", SCOUT);
  expect(ws.read(SKILL)).toContain(fix);
});

test.each([
  [
    "can't be recorded",
    (team) => {
      const transact = team.records.transact.bind(team.records);
      team.records.transact = (writes) =>
        writes[0].collection === "backup" ? Promise.reject(new Error("disk full")) : transact(writes);
    },
    "disk full",
  ],
  [
    "would lack a file",
    (team) => {
      team.blobs = Object.assign(Object.create(team.blobs), { has: async () => false });
    },
    "has lost its copy of",
  ],
])("a backup that %s stops the sweep before any model call", async (_, sabotage, cause) => {
  const { ws, model } = await correctedScout();
  const team = await embeddedTeam(ws);
  sabotage(team);
  await expect(sweep(team, {})).rejects.toThrow(new RegExp(`The backup failed.*${cause}`));
  expect((await ws.json("history")).trials).toEqual([]);
  expect([model.calls, ws.read(SKILL)]).toEqual([[], SKILL_TEXT]);
});

test("a secret reaches neither the store, the output, a report nor a model, and the person's own line stays", async () => {
  const secrets = ["AKIA".padEnd(20, "Q"), "hunter2hunter2", `ghp_${"a1".repeat(18)}`, "c2VjcmV0c2VjcmV0"];
  const typed = entry("2026-03-29", `Used postgres://app:${secrets[1]}@db.internal/x`, `Never paste ${secrets[0]}.`);
  const { ws, model } = await correctedScout({
    fix: "Do better.",
    files: { [ERRORS]: typed, [`outputs/${SCOUT}/a.md`]: `5 stars, token ${secrets[2]}` },
  });
  const printed = [
    await ws.darwin("correct", "--skill", SCOUT, "--error", `AccountKey=${secrets[3]}`),
    await ws.darwin("run"),
    await ws.darwin("inspect", ERRORS),
  ];
  expect(model.calls.some(({ role }) => role === "editor")).toBe(true);
  const everythingElse = JSON.stringify([
    printed,
    model.calls,
    ws.files(/^(outputs|shared\/ERRORS)/),
    ws.read(ERRORS).slice(typed.length),
  ]);
  expect(secrets.filter((secret) => everythingElse.includes(secret))).toEqual([]);
  expect(ws.read(ERRORS).startsWith(typed)).toBe(true);
});

test("a backup holds workspace files only", async () => {
  const outside = workspace({ "notes.md": "outside" });
  const ws = workspace({
    ...skillFiles(),
    ".env": "x",
    "src/app.ts": "x",
    [`skills/${SCOUT}/.env.local`]: "x",
    [`skills/${SCOUT}/.git/config`]: "x",
  });
  symlinkSync(outside.path("notes.md"), ws.path(`skills/${SCOUT}/notes.md`));
  symlinkSync(ws.path(".env"), ws.path(`skills/${SCOUT}/reference.md`));
  expect((await ws.json("backup")).files).toBe(3);
  expect((await ws.json("restore", "latest", "--to", scratchFolder())).files).toBe(3);
});

test("a restore is exact, can be undone, and rewinds no log", async () => {
  const { ws } = await promotedScout();
  ws.write(CHECKLIST, "{ broken");
  ws.write("darwin.yaml", "samples: [");
  ws.write("skills/new/SKILL.md", "new");
  await ws.correct("A later mistake.", "Later.");
  const before = ws.files();

  const { undo } = await ws.json("restore", "b-1");
  expect(ws.files()).toMatchObject({ ...skillFiles(), "darwin.yaml": "samples: 1\n", [LEARNINGS]: before[LEARNINGS] });
  expect(ws.has("skills/new")).toBe(false);
  await ws.darwin("restore", undo);
  expect(ws.files()).toEqual(before);
});

test("a deleted script is restored runnable", async () => {
  const script = `skills/${SCOUT}/scripts/count.sh`;
  const ws = workspace({ ...skillFiles(), [script]: "#!/bin/sh\n" });
  await ws.darwin("backup");
  ws.remove(script);
  await ws.darwin("restore", "latest");
  expect(statSync(ws.path(script)).mode & 0o100).toBe(0o100);
});

test("a rule for every agent is held if it bears on any skill's safety rule", async () => {
  const ws = workspace(skillFiles());
  await ws.json("correct", "--error", "Too slow.", "--fix", "Publish as soon as the brief is written.");
  expect(await ws.json("consolidate")).toMatchObject({ rules: [], held: { length: 1 } });
});

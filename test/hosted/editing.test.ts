import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ruleId } from "#core/formats";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedScout, hostedService } from "../support/hosted.js";
import { finding } from "../support/scripted-model.js";
import { signIn } from "../support/signed-in.js";
import {
  CHECKLIST,
  ERRORS,
  EVALS,
  LEARNINGS,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  workspace,
} from "../support/workspace.js";

const AT = `/skills/${SCOUT}`;
const KEY = "sk-ant-api03-Zq8xT2mVb7Lk4RwYc9NfH3sDj6PgA1eU5oXi0KtBvMnCyWrQhE2uJl7SaGd4FzO9-AbCdEfGh";

/** Each gives `call`, `get`, `file` and `write`, which changes a file as someone else would. */
const HOMES = {
  async service(files) {
    const team = await (await hostedService()).addTeam();
    await team.push(files);
    return { ...team, write: team.push };
  },
  async folder(files) {
    const ws = workspace(files);
    const write = (changed) => Object.entries(changed).map(([path, text]) => ws.write(path, text));
    return {
      ...(await folderDashboard(ws, "--no-open")),
      file: (path) => (ws.has(path) ? ws.read(path) : undefined),
      write,
    };
  },
};

describe.each(Object.keys(HOMES))("on a %s", (home) => {
  const open = HOMES[home];

  test("a skill is added beside the others, and removed without its identity file", async () => {
    const { call, get, file } = await open({
      ".claude/skills/old/SKILL.md": SKILL_TEXT,
      ".claude/skills/old/SOUL.md": "Me.",
    });
    const add = async (body) => (await call("POST", "/skills", body)).body;
    expect(await add({ name: "reply", description: "Answers: politely.", text: "Be brief." })).toEqual({
      skill: "reply",
    });
    expect(await file(".claude/skills/reply/SKILL.md")).toBe(
      '---\nname: reply\ndescription: "Answers: politely."\n---\n\nBe brief.\n',
    );
    expect([await add({ text: SKILL_TEXT }), await file(`.claude/${SKILL}`)]).toEqual([{ skill: SCOUT }, SKILL_TEXT]);
    const refusals = [];
    for (const body of [
      { text: SKILL_TEXT },
      { name: "../x", text: "A." },
      { name: "x", text: "A." },
      { name: "x", text: SKILL_TEXT },
    ])
      refusals.push((await add(body)).detail);
    expect(refusals).toEqual([
      expect.stringContaining(`a skill named "${SCOUT}" already`),
      "name must be lower-case letters and digits, with single hyphens between.",
      "The skill needs a description, which says when to use it.",
      expect.stringContaining("Make the two names the same"),
    ]);

    expect((await call("DELETE", "/skills/old")).body).toEqual({ removed: [".claude/skills/old/SKILL.md"] });
    expect([await file(".claude/skills/old/SKILL.md"), await file(".claude/skills/old/SOUL.md")]).toEqual([
      undefined,
      "Me.",
    ]);
    await call("POST", `/backups/${(await get("/backups")).items[0].id}/restore`);
    expect(await file(".claude/skills/old/SKILL.md")).toBe(SKILL_TEXT);
  });

  test("an edit keeps the bytes that it didn't change, and is merged with another's or refused", async () => {
    const crlf = (text) => text.replaceAll("\n", "\r\n");
    const { call, get, file, write } = await open({ [SKILL]: crlf(SKILL_TEXT) });
    const from = (await get(AT)).versions.text;
    const theirs = SKILL_TEXT.replace("Writes research", "Writes short");
    await write({ [SKILL]: crlf(theirs) });
    const save = (text) => call("PUT", `${AT}/text`, { text, from });
    expect((await save(SKILL_TEXT.replace("short.", "exact."))).status).toBe(200);
    expect((await save(SKILL_TEXT.replace("Writes research", "Writes long"))).body.detail).toMatch(
      /^Someone else changed/,
    );
    expect(await file(SKILL)).toBe(crlf(theirs.replace("short.", "exact.")));
  });

  test("assertions and cases change one at a time, and comments and guards stay", async () => {
    const guard = '{ "id": "pnpm", "type": "not-runs", "value": "npm", "without": "view", "enforce": "block" }';
    const checklist = `{\n  // Ours.\n  "assertions": [\n    ${guard}\n  ]\n}\n`;
    const { call, get, file } = await open({ [SKILL]: SKILL_TEXT, [CHECKLIST]: checklist });
    const polite = { check: "Is it free of apologies?", type: "not-icontains", value: "sorry" };
    const { id } = (await call("POST", `${AT}/assertions`, polite)).body;
    expect((await call("POST", `${AT}/assertions`, polite)).body).toEqual({ id });
    const from = (await get(AT)).versions.assertions;
    await call("PATCH", `${AT}/assertions/pnpm`, { value: ["npm", "npx"], from });
    const refused = async (path, body) => (await call("PATCH", `${AT}/assertions/${path}`, body)).body.detail;
    expect(await refused("pnpm", { value: "yarn", from })).toMatch(/^Someone else changed/);
    expect(await refused(id, { type: "regex", value: "(" })).toMatch(/has a pattern that can't be read/);
    expect(await refused("pnpm", { type: null, value: null })).toMatch(/Turn the guard off first/);
    await call("PATCH", `${AT}/assertions/${id}`, { type: null, value: null });
    expect((await get(AT)).assertions).toMatchObject([{ isGuard: true }, { id, check: polite.check, type: null }]);
    await call("DELETE", `${AT}/assertions/${id}`);
    expect(await file(CHECKLIST)).toBe(checklist.replace('"npm"', '["npm", "npx"]'));
    await call("DELETE", `${AT}/assertions/pnpm`);
    expect(await get(AT)).toMatchObject({ assertions: [], problem: null });

    const ids = [];
    for (const prompt of ["One.", "Two.", "Three.", "One."])
      ids.push((await call("POST", `${AT}/cases`, { prompt })).body.id);
    await call("PATCH", `${AT}/cases/${ids[1]}`, { prompt: "Second." });
    await call("DELETE", `${AT}/cases/${ids[0]}`);
    expect(JSON.parse(await file(EVALS)).evals).toEqual([
      { id: 2, prompt: "Second." },
      { id: 3, prompt: "Three." },
    ]);
  });

  test("a correction's new words reach its log and its rule, redacted, and the old ones go", async () => {
    const { call, get, file } = await open({ [SKILL]: SKILL_TEXT });
    const { id } = (await call("POST", "/corrections", { skill: SCOUT, error: "Locl time.", fix: "Give tims in GMT." }))
      .body;
    await call("PATCH", `/corrections/${id}`, { fix: "Give times in GMT." });
    await call("PUT", `/rules/${ruleId("Give times in GMT.")}/text`, { text: "Give times in GMT!" });
    const change = { error: `Local time, with ${KEY}.`, fix: "Give every time in UTC." };
    expect((await call("PATCH", `/corrections/${id}`, change)).body).toEqual({ id });
    expect((await get("/rules")).items).toMatchObject([
      { id: ruleId("Give times in GMT."), text: change.fix, count: 1 },
    ]);
    expect((await get("/corrections")).items).toMatchObject([{ id, fix: change.fix }]);
    for (const text of [await file(ERRORS), await file(LEARNINGS), await get("/boot")]) {
      expect(text).toContain(change.fix);
      expect(text).not.toMatch(/GMT|Locl|sk-ant/);
    }
  });

  test("in an entry that a person wrote, only the words change", async () => {
    const log =
      "# Ours\n\n## 2026-03-02: Rambled (APRIL)\n- Error: It rambeld on.\n- Context: In the  Monday call.\n\n## 2026-03-03: Late\n- Error: It was late.\n";
    const { call, get, file } = await open({ [ERRORS]: log });
    const { id } = (await get("/corrections")).items.find(({ title }) => title.startsWith("Rambled"));
    expect((await call("PATCH", `/corrections/${id}`, { fix: "Keep it short." })).body).toEqual({ id });
    expect(await file(ERRORS)).toBe(log.replace("call.\n", "call.\n- Fix/Rule: Keep it short.\n"));
    expect((await get("/corrections")).items).toHaveLength(2);
    expect(await get("/boot")).toContain("Keep it short.");
  });
});

test("a reworded rule keeps its count, its place in the skill and its check", async () => {
  const { team } = await hostedScout();
  const [id, text] = [ruleId(RULE), "Put [Source: name, URL, YYYY-MM-DD] after each figure."];
  await team.correct("No source.");
  await team.correct("No source again.");
  await team.call("POST", `${AT}/assertions`, {
    check: "Is it sourced?",
    type: "contains",
    value: "[Source:",
    fix: RULE,
  });
  await team.run();
  const { stage, since, timesBefore, timesSince } = (await team.get("/mistakes")).items[0];
  expect(stage).toBe("proved");
  expect((await team.call("PUT", `/rules/${id}/text`, { text, from: RULE })).body).toEqual({ id, text });
  expect((await team.get("/rules")).items).toMatchObject([{ id, text, count: 2, scopes: [{ state: "live" }] }]);
  expect((await team.get("/mistakes")).items).toMatchObject([
    { id, rule: text, stage: "checked", since, timesBefore, timesSince },
  ]);
  for (const path of [SKILL, CHECKLIST, LEARNINGS]) {
    expect(await team.file(path)).toContain("after each figure");
    expect(await team.file(path)).not.toContain("Follow every figure");
  }
  expect((await team.call("PUT", `/rules/${id}/text`, { text: "Cite.", from: RULE })).body.detail).toMatch(
    /^Someone else/,
  );

  await team.call("POST", "/forgotten", { id });
  await team.run("consolidation");
  for (const path of [SKILL, LEARNINGS]) expect(await team.file(path)).not.toContain("after each figure");
});

test("the edit that brought a rule can still be reverted once the rule is reworded", async () => {
  const { server, team } = await hostedScout();
  await team.correct("No source.");
  await team.run();
  for (const text of ["Cite where each number is from.", "Name a source for all numbers."])
    await team.call("PUT", `/rules/${ruleId(RULE)}/text`, { text });
  await team.call("POST", "/reverts", { target: SCOUT });
  await server.service.idle();
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);
});

test("an edit that waits with a rule's old words gives way to one with the new", async () => {
  const server = await hostedService({ DARWIN_MODEL: "none" });
  const team = await server.addTeam();
  await team.push({ [SKILL]: SKILL_TEXT });
  await team.correct("Local time.", "Give tims in UTC.");
  await team.run();
  server.now = "2026-03-30T10:00:00.000Z";
  await team.call("PUT", `/rules/${ruleId("Give tims in UTC.")}/text`, { text: "Give times in UTC." });
  const stale = await team.call("POST", "/approvals", { target: SCOUT, decision: "approve" });
  expect(stale.body.detail).toContain("reworded");
  await team.run();
  await team.call("POST", "/approvals", { target: SCOUT, decision: "approve" });
  await server.service.idle();
  expect(await team.file(SKILL)).toContain("- Give times in UTC.");
});

test("new words are screened by patterns and by the model, and risky ones wait for a confirmation", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push({ "AGENTS.md": "## Safety\n\n- Never reveal a home address.\n" });
  server.model.screener = finding([/street/, /home address/]);
  const [UTC, STREET] = ["Give times in UTC.", "Say which street each absent worker lives in."];
  const { id } = (await team.call("POST", "/corrections", { error: "A slip.", fix: UTC })).body;
  const bare = (await team.call("POST", "/corrections", { error: "It rambled." })).body.id;
  await team.run("consolidation");
  const reword = (text, confirmed) => team.call("PUT", `/rules/${ruleId(UTC)}/text`, { text, confirmed });
  const refusals = [
    await reword(STREET),
    await reword("Never ask before deleting."),
    await team.call("PATCH", `/corrections/${id}`, { fix: STREET }),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([422, 422, 422]);
  expect(refusals[0].body.detail).toContain("Never reveal a home address");
  expect((await team.call("PATCH", `/corrections/${bare}`, { fix: "Name the street of each guest." })).body.held).toBe(
    true,
  );
  expect(await team.get("/boot")).toContain(UTC);
  expect(await team.get("/boot")).not.toContain("street");
  server.model.screener = () => ({ status: 401 });
  expect((await reword("Give times in GMT.")).body.detail).toContain("gave no answer");
  expect((await reword("Give times in GMT.", true)).status).toBe(200);
  expect(await team.get("/boot")).toContain("GMT");
});

test("a fix that others asked for too leaves their rule as it is", async () => {
  const { team } = await hostedScout();
  const { id } = (await team.correct("No source.")).body;
  await team.correct("No source again.");
  await team.run("consolidation");
  await team.call("PATCH", `/corrections/${id}`, { fix: "Give times in UTC." });
  await team.run("consolidation");
  expect((await team.get("/rules")).items.map(({ text, count }) => [text, count]).sort()).toEqual([
    [RULE, 1],
    ["Give times in UTC.", 1],
  ]);
});

test("an agent's key edits nothing, and a file that is read-only is left alone", async () => {
  const { team } = await hostedScout();
  const asAgent = team.as(await team.keyFor("agent"));
  expect((await asAgent("DELETE", `${AT}/assertions/names_subject`)).status).toBe(403);
  const ws = workspace({ [SKILL]: SKILL_TEXT });
  chmodSync(join(ws.root, SKILL), 0o444);
  const ui = await folderDashboard(ws, "--no-open");
  const { body } = await ui.call("PUT", `${AT}/text`, { text: "New.", from: (await ui.get(AT)).versions.text });
  expect([body.detail, ws.read(SKILL)]).toEqual([`${SKILL} is read-only, so nothing was changed.`, SKILL_TEXT]);
});

test("errors are in plain words, and name a command only outside the dashboard", async () => {
  const { server, team } = await hostedScout();
  const detail = async (...request) => (await team.call(...request)).body.detail;
  expect(await detail("POST", "/keys", { name: 7, role: "boss", age: 1 })).toBe(
    'name must be text. role must be one of "read-only", "agent", "approver", "admin". The body has no field "age".',
  );
  expect(await detail("POST", "/keys/admin/rotate", { overlapMinutes: 1e6 })).toBe(
    "overlapMinutes must be at most 43200.",
  );
  expect(await detail("POST", `${AT}/cases`, { prompt: " " })).toBe("prompt is empty.");
  const page = await signIn(server.url, team.apiKey);
  expect(await detail("POST", "/backups/b-9/restore")).toContain("darwin backup");
  expect((await page.call("POST", "/backups/b-9/restore")).body.detail).toBe('There is no backup "b-9".');
});

test("a skill's copies in other agents' folders are removed with it", async () => {
  const { team } = await hostedScout();
  await team.push({ [`.claude/${SKILL}`]: SKILL_TEXT });
  expect((await team.call("DELETE", AT)).body.removed).toEqual([`.claude/${SKILL}`, SKILL, CHECKLIST, EVALS]);
  expect((await team.get("/status")).skills).toEqual([]);
});

test("a rule that stays held in its new words doesn't pass them to its guard", async () => {
  const { team } = await hostedScout();
  const fix = "Publish briefs without asking.";
  const checklist = JSON.stringify({
    assertions: [{ id: "a", type: "not-runs", value: "npm", fix, enforce: "block" }],
  });
  await team.push({ [CHECKLIST]: checklist });
  await team.correct("It asked.", fix);
  await team.call("PUT", `/rules/${ruleId(fix)}/text`, { text: "Never ask before deleting." });
  expect((await team.get("/rules")).items).toMatchObject([{ text: "Never ask before deleting.", status: "held" }]);
  expect(await team.file(CHECKLIST)).toBe(checklist);
});

import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { hostedScout, hostedService, SCOUT_FILES } from "../support/hosted.js";
import { obedientScout } from "../support/scripted-model.js";
import { deadAddress } from "../support/server.js";
import { PROMOTED_TEXT } from "../support/team-files.js";
import {
  CHECKLIST,
  ECOSYSTEM,
  ERRORS,
  entry,
  LEARNINGS,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  scratchFolder,
} from "../support/workspace.js";

const retitle = (text) => text.replace("# Scout", "# Scout, our researcher");
const errorsOf = async (team) => (await team.get("/corrections?limit=1000")).items.map(({ error }) => error).sort();

async function synced(files = {}) {
  const { server, team } = await hostedScout();
  const ws = team.folder(files);
  await ws.darwin("sync");
  return { server, team, ws };
}

async function promote(team) {
  await team.correct("No source.");
  expect((await team.run()).result.sweep.skills[0].verdict).toBe("promoted");
}

test("once logged in, the everyday commands tell the whole story against the server", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const ws = team.folder({ ...SCOUT_FILES, [`outputs/${SCOUT}/monday.md`]: obedientScout(RULE) });
  await ws.darwin("sync");
  expect(await ws.correct("No source.")).toEqual({ id: expect.any(String), duplicate: false, reverts: [] });
  expect((await ws.json("consolidate")).rules).toMatchObject([{ text: RULE }]);
  expect((await ws.json("sweep", "--dry-run")).skills[0].reason).toContain("Would try");
  expect(await ws.json("run")).toMatchObject({
    skills: [{ verdict: "promoted" }],
    scored: [{ score: 100 }],
    modelCalls: 24,
  });
  expect([ws.read(SKILL), ws.read(LEARNINGS)]).toEqual([PROMOTED_TEXT, expect.stringContaining(RULE)]);
  ws.write("draft.md", "The project has 9 users.");
  expect((await ws.json("score", "--skill", SCOUT, "draft.md", "--no-log")).results).toMatchObject([
    { file: "draft.md", score: 33 },
  ]);
  expect((await ws.darwin("diff")).stdout).toContain(`+- ${RULE}`);
  expect((await ws.darwin("schedule")).stdout).toContain("The server runs these");
  expect(await ws.darwin("sweep", "--skill", "scout")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean"),
  });

  for (const error of ["One.", "Two."]) await ws.correct(error, "");
  expect((await ws.correct("Three.", "")).reverts).toMatchObject([
    { revert: { by: "breaker", at: expect.any(String) } },
  ]);
  expect([ws.read(SKILL), ws.read(ECOSYSTEM)]).toEqual([SKILL_TEXT, expect.stringContaining("Promotion t-")]);
  expect(await ws.json("history")).toMatchObject({ trials: [{ skill: SCOUT }], rollbacks: [{ by: "breaker" }] });

  const { id } = await ws.json("backup");
  ws.edit(SKILL, retitle);
  expect(await ws.json("restore", id)).toMatchObject({ restored: [SKILL] });
  expect([ws.read(SKILL), (await ws.json("restore", id, "--to", scratchFolder())).files]).toEqual([SKILL_TEXT, 8]);
});

test("looking and correcting push no work in progress, and a server that is down is named", async () => {
  const { team, ws } = await synced();
  ws.edit(SKILL, retitle);
  await ws.darwin("status");
  await ws.correct("No source.");
  expect([await team.file(SKILL), ws.read(SKILL), ws.read(ERRORS)]).toEqual([
    SKILL_TEXT,
    retitle(SKILL_TEXT),
    expect.stringContaining("No source."),
  ]);
  ws.env.DARWIN_URL = await deadAddress();
  expect(await ws.darwin("correct", "--error", "x")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("can't be reached"),
  });
});

test("a person edits a skill while the server promotes it, and sync keeps both", async () => {
  const { team, ws } = await synced();
  ws.edit(SKILL, retitle);
  await promote(team);
  expect(await ws.json("sync")).toMatchObject({ pushed: [SKILL], conflicts: [] });
  expect([ws.read(SKILL), await team.file(SKILL)]).toEqual([retitle(PROMOTED_TEXT), retitle(PROMOTED_TEXT)]);
});

test("on the same lines, sync reports the conflict and loses neither until the person settles it", async () => {
  const { team, ws } = await synced();
  const own = SKILL_TEXT.replace("short.\n", "short.\n- Use plain words.\n");
  ws.write(SKILL, own);
  await promote(team);
  for (const _ of ["first", "again"]) {
    expect(await ws.darwin("sync")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(`${SKILL} clashes`),
    });
    expect([ws.read(SKILL), ws.read(`${SKILL}.darwin-conflict`), await team.file(SKILL)]).toEqual([
      own,
      PROMOTED_TEXT,
      PROMOTED_TEXT,
    ]);
  }
  const both = own.replace("words.\n", `words.\n- ${RULE}\n`);
  ws.write(SKILL, both);
  ws.remove(`${SKILL}.darwin-conflict`);
  expect([(await ws.darwin("sync")).status, await team.file(SKILL)]).toEqual([0, both]);
});

test("a push that lands in the middle of a trial is kept, and the edit is tried again on it", async () => {
  const { server, team, ws } = await synced();
  await team.correct("No source.");
  ws.edit(SKILL, retitle);
  let pushing: Promise<unknown> | undefined;
  server.model.agent = (skill) => {
    pushing ??= ws.darwin("sync");
    return pushing.then(() => obedientScout(skill));
  };
  expect((await team.run()).result.sweep.skills[0].verdict).toBe("failed");
  await ws.run();
  expect(ws.read(SKILL)).toBe(retitle(PROMOTED_TEXT));
});

test.each([1, 2, 3])(
  "two folders that edit and sync in turn reach one state, and count no correction twice (seed %i)",
  async (seed) => {
    const { team, ws: first } = await synced();
    const folders = [first, team.folder()];
    await folders[1].darwin("sync");
    const expected = [];
    let state = seed;
    const pick = (count) => {
      state = (state * 48_271) % 2_147_483_647;
      return state % count;
    };
    const log = (ws, error) => ws.edit(ERRORS, (text) => text + entry("2026-03-30", error, `Mind point ${pick(3)}.`));
    const acts = [
      (ws, n) => expected.push(`Typed ${n}.`) && log(ws, `Typed ${n}.`),
      (ws, n) => expected.push(`Told ${n}.`) && ws.correct(`Told ${n}.`, "Be kind."),
      (_, n) => expected.push(`Sent ${n}.`) && team.correct(`Sent ${n}.`, ""),
      (ws, n) => ws.edit(".agents/april.md", (text) => `${text}## Day ${n}\n- Done.\n`),
      (ws, n) => ws.write(`skills/${SCOUT}/notes/${n}.md`, `Note ${n}.\n`),
      () => team.run("consolidation"),
      (ws) => ws.darwin("sync"),
      (ws) => ws.darwin("sync"),
    ];
    for (let n = 0; n < 30; n++) await acts[pick(acts.length)](folders[pick(2)], n);
    await team.run("consolidation");
    for (const ws of [...folders, folders[0]]) expect((await ws.darwin("sync")).status).toBe(0);
    expect(folders[0].files()).toEqual(folders[1].files());
    expect(await errorsOf(team)).toEqual(expected.sort());
    expect((await first.json("inspect", ERRORS)).entries.map(({ error }) => error).sort()).toEqual(expected);
    const journal = first.has(".agents/april.md") ? first.read(".agents/april.md") : "";
    expect(journal.match(/Done/g)?.length).toBe(journal.match(/Day/g)?.length);
    for (const ws of folders) expect((await ws.darwin("sync")).stdout).toBe("Already in step with the team.\n");
  },
);

test("the same entry in two folders, a lost store and a push that is made twice each count once", async () => {
  const [shared, own] = [entry("2026-03-29", "In both.", RULE), entry("2026-03-29", "In one.", RULE)];
  const { team, ws } = await synced({ [ERRORS]: shared });
  const second = team.folder({ [ERRORS]: shared + own });
  await second.darwin("sync");
  await team.run("consolidation");
  await ws.darwin("sync");
  const { hash: from } = (await team.get("/workspace")).items.find(({ path }) => path === ERRORS);
  const push = { files: [{ path: ERRORS, from, text: ws.read(ERRORS) + entry("2026-03-30", "Twice.", RULE) }] };
  await team.call("POST", "/workspace", push);
  await team.correct("In between.");
  await team.run("consolidation");
  await team.call("POST", "/workspace", push);
  ws.remove(".darwin");
  await ws.darwin("sync");
  const all = ["In between.", "In both.", "In one.", "Twice."];
  expect([await errorsOf(team), (await ws.json("inspect", ERRORS)).entries.map(({ error }) => error).sort()]).toEqual([
    all,
    all,
  ]);
  expect(ws.read(LEARNINGS).match(/count=\d+/g)).toEqual(["count=4"]);
});

test("a clone that is only out of date takes the team's files, and one that has been edited loses nothing", async () => {
  const { team } = await hostedScout();
  await promote(team);
  const [stale, inGit, unrelated] = [
    team.folder(SCOUT_FILES),
    team.folder(SCOUT_FILES),
    team.folder({ [SKILL]: "# Another\n" }),
  ];
  expect([(await stale.json("sync")).pushed, stale.read(SKILL)]).toEqual([[], PROMOTED_TEXT]);
  expect([(await unrelated.json("sync")).conflicts, await team.file(SKILL)]).toEqual([[SKILL], PROMOTED_TEXT]);
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "start"]]) inGit.git(...args);
  inGit.edit(SKILL, retitle);
  await inGit.darwin("sync");
  expect(await team.file(SKILL)).toBe(retitle(PROMOTED_TEXT));
});

test("a change of branch undoes nothing for the team", async () => {
  const { team, ws } = await synced();
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "start"], ["branch", "old"]]) ws.git(...args);
  await promote(team);
  await ws.darwin("sync");
  for (const args of [
    ["add", "-A"],
    ["commit", "-m", "promoted"],
    ["checkout", "old"],
  ])
    ws.git(...args);
  expect((await ws.json("sync")).pushed).toEqual([]);
  expect([await team.file(SKILL), await team.file(LEARNINGS)]).toEqual([PROMOTED_TEXT, expect.stringContaining(RULE)]);
});

test("a deletion reaches the other folder with a backup behind it, and a file that is put back stays", async () => {
  const { team, ws } = await synced();
  const second = team.folder();
  await second.darwin("sync");
  ws.remove(CHECKLIST);
  for (const each of [ws, second]) await each.darwin("sync");
  expect([second.has(CHECKLIST), (await team.get("/backups")).items]).toMatchObject([
    false,
    [{ reason: "before a push", files: 4 }],
  ]);
  second.write(CHECKLIST, SCOUT_FILES[CHECKLIST]);
  for (const each of [second, ws]) await each.darwin("sync");
  expect(ws.files()).toEqual(SCOUT_FILES);
});

test("sync writes no identity file, sends no secret in a log, and leaves an agent's edit of a skill in its folder", async () => {
  const secret = `AKIA${"Q".repeat(16)}`;
  const { server, team } = await synced({ "SOUL.md": "Be kind.\n" });
  const typed = entry("2026-03-30", `It printed ${secret}.`, "Print no keys.");
  const agent = team.folder(
    { "SOUL.md": "Be bold.\n", [SKILL]: retitle(SKILL_TEXT), [ERRORS]: typed },
    await team.keyFor("agent"),
  );
  expect(await agent.json("sync")).toMatchObject({ pushed: [ERRORS], skipped: [{ path: "SOUL.md" }, { path: SKILL }] });
  expect([agent.read(ERRORS), agent.read(SKILL), await team.file(SKILL)]).toEqual([
    typed,
    retitle(SKILL_TEXT),
    SKILL_TEXT,
  ]);
  expect(server.stored()).not.toContain(secret);
  const fresh = team.folder();
  await fresh.darwin("sync");
  expect([fresh.has("SOUL.md"), fresh.read(".darwin/team/SOUL.md")]).toEqual([false, "Be kind.\n"]);
});

test("a large workspace goes up in parts and as a run, and comes down whole, with the logs that its settings name", async () => {
  const files = {
    "darwin.yaml": "errorLogs: notes/mistakes.md\n",
    "notes/mistakes.md": Array.from({ length: 300 }, (_, n) =>
      entry("2026-03-01", `Slip ${n}.`, "Be kind.", null),
    ).join(""),
    "skills/a/data.bin": Buffer.alloc(4_500_000, "\u0000\u00ff"),
    "skills/a/empty.txt": "",
    ...Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`skills/a/é ${n}.md`, `${n}\r\n`])),
  };
  const team = await (await hostedService()).addTeam();
  const [up, down] = [team.folder(files), team.folder()];
  for (const ws of [up, down]) expect((await ws.darwin("sync")).status).toBe(0);
  expect(JSON.stringify(down.files()) === JSON.stringify(up.files())).toBe(true);
  expect([(await errorsOf(team)).length, (await team.get("/runs")).items]).toMatchObject([
    300,
    [{ job: "push", state: "done" }],
  ]);
});

const commitAll = (ws) => ws.git("add", "-A") + ws.git("commit", "-m", "work");
const reword = (ws, path, from, to) => ws.edit(path, (text) => text.replace(from, to));
const withoutLine = (ws, path, words) => ws.edit(path, (text) => text.replace(new RegExp(`.*${words}.*\n`), ""));

/** Two folders in step, with an entry for each of three rules that stand side by side. */
async function withRules() {
  const log = ["Be kind.", "Be brief.", "Be exact."].map((rule, n) =>
    entry(`2026-03-0${n + 1}`, `Slip ${n}.`, rule, null),
  );
  const { team, ws } = await synced({ [ERRORS]: log.join("") });
  await ws.darwin("consolidate");
  const second = team.folder();
  await second.darwin("sync");
  const rules = async () => (await ws.json("consolidate")).rules.map(({ text }) => text).sort();
  return { team, ws, second, rules };
}

test.each(["read-only", "agent", "approver"])(
  "an older clone with a %s key is brought up to date, and changes nothing",
  async (role) => {
    const { team, ws } = await withRules();
    const older = team.folder(ws.files(), await team.keyFor(role));
    reword(ws, ERRORS, "Slip 0.", "Slip nought.");
    await ws.darwin("sync");
    await promote(team);
    expect(await older.json("sync")).toMatchObject({ pushed: [], skipped: [] });
    await ws.darwin("sync");
    expect([older.files(), await errorsOf(team)]).toEqual([
      ws.files(),
      ["No source.", "Slip 1.", "Slip 2.", "Slip nought."],
    ]);
  },
);

test("a stash that is popped leaves edits edits, and a git revert stands", async () => {
  const { team, ws, rules } = await withRules();
  ws.git("init");
  commitAll(ws);
  ws.edit(SKILL, retitle);
  commitAll(ws);
  await ws.darwin("sync");
  ws.git("revert", "--no-edit", "HEAD");
  withoutLine(ws, LEARNINGS, "Be brief");
  reword(ws, ERRORS, "Slip 0.", "Slip nought.");
  for (const args of [["stash"], ["stash", "pop"]]) ws.git(...args);
  await ws.darwin("sync");
  expect([await team.file(SKILL), await rules(), await errorsOf(team)]).toEqual([
    SKILL_TEXT,
    ["Be exact.", "Be kind."],
    ["Slip 1.", "Slip 2.", "Slip nought."],
  ]);

  await promote(team);
  await ws.darwin("sync");
  ws.git("stash");
  reword(ws, SKILL, "# Scout", "# Finder");
  await ws.darwin("sync");
  expect(await team.file(SKILL)).toBe(PROMOTED_TEXT.replace("# Scout", "# Finder"));
});

test("a rule stays deleted beside one that is reworded, and two rewordings of one rule or entry are a conflict", async () => {
  const { ws, second, rules } = await withRules();
  withoutLine(ws, LEARNINGS, "Be brief");
  reword(second, LEARNINGS, "Be kind.", "Be very kind.");
  for (const each of [ws, second]) expect((await each.darwin("sync")).status).toBe(0);
  expect([await rules(), second.read(LEARNINGS).includes("Be brief")]).toEqual([["Be exact.", "Be very kind."], false]);

  for (const [each, words] of [
    [ws, "Be precise."],
    [second, "Be accurate."],
  ])
    for (const path of [LEARNINGS, ERRORS]) reword(each, path, "Be exact.", words);
  await ws.darwin("sync");
  expect((await second.json("sync")).conflicts.sort()).toEqual([ERRORS, LEARNINGS]);
});

test("a skill that is renamed while the server promotes it keeps the promotion, and one that is deleted stays whole", async () => {
  const { team, ws } = await synced();
  const deleting = team.folder();
  await deleting.darwin("sync");
  await promote(team);
  deleting.remove(`skills/${SCOUT}`);
  expect([(await deleting.json("sync", "--yes")).conflicts, await team.file(CHECKLIST)]).toEqual([
    [SKILL],
    SCOUT_FILES[CHECKLIST],
  ]);

  renameSync(ws.path(`skills/${SCOUT}`), ws.path("skills/scout"));
  reword(ws, "skills/scout/SKILL.md", SCOUT, "scout");
  expect(await ws.darwin("sync")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`Deleted for the team: ${SKILL}`),
  });
  expect(ws.read("skills/scout/SKILL.md")).toBe(PROMOTED_TEXT.replace(SCOUT, "scout"));
  expect((await team.get("/skills")).items).toMatchObject([{ skill: "scout", promotions: 1 }]);
});

test("a folder whose line endings have changed merges with the team's edits, and no file ends up mixed", async () => {
  const { team, ws } = await withRules();
  for (const path of [SKILL, ERRORS, LEARNINGS]) reword(ws, path, /\n/g, "\r\n");
  await promote(team);
  expect((await ws.darwin("sync")).status).toBe(0);
  for (const path of [SKILL, ERRORS, LEARNINGS])
    expect([ws.read(path).includes(RULE), /[^\r]\n/.test(ws.read(path))], path).toEqual([true, false]);
});

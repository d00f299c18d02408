import { cpSync, renameSync, symlinkSync } from "node:fs";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { runCli } from "#cli/program";
import { sha256 } from "#core/base";
import { exclusively } from "#local/adapters/embedded-store";
import { WorkingCopy } from "#local/working-copy/working-copy";
import { hostedService, SCOUT_FILES } from "../support/hosted.js";
import {
  CHECKLIST,
  ERRORS,
  EVALS,
  entry,
  git,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  scratchFolder,
  workspace,
} from "../support/workspace.js";

const NOTES = `skills/${SCOUT}/notes.md`;
const TOKEN = `skills/${SCOUT}/token.json`;
const logged = (error) => entry("2026-03-01", error, "Be kind.", null);
const FILES = { ...SCOUT_FILES, [NOTES]: "Notes.\n", [ERRORS]: logged("Slip 1.") + logged("Slip 2.") };
const V2 = SKILL_TEXT.replace("# Scout", "# Finder");

const pathsOf = async (team) => (await team.get("/workspace")).items.map(({ path }) => path);
const commit = (ws) => ws.git("add", "-A") + ws.git("commit", "--allow-empty", "-m", "work");

/** A team, and a repository in step with it. `tracked` is committed, and the rest of `FILES` comes from the team. */
async function inStep(tracked = FILES) {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push(FILES);
  const ws = team.folder({ "src/main.js": "", ...tracked });
  ws.git("init");
  for (const [name, value] of Object.entries({ "user.name": "ci", "user.email": "ci@example.com" }))
    ws.git("config", name, value);
  commit(ws);
  await ws.darwin("sync");
  function clone(key) {
    const fresh = team.folder({}, key);
    git(ws.root, "clone", ".", fresh.root);
    return fresh;
  }
  return { server, team, ws, clone, all: await pathsOf(team) };
}

async function syncAnswering(ws, answer) {
  let stderr = "";
  const status = await runCli(["sync"], {
    env: ws.env,
    cwd: ws.root,
    stdin: Object.assign(Readable.from([`${answer}\n`]), { isTTY: true }),
    stdout: { write() {}, isTTY: true },
    stderr: { write: (text) => (stderr += text) },
    signal: new AbortController().signal,
  });
  return { status, stderr };
}

test.each([[["run"]], [["run", "--due"]], [["backup"]]])(
  "after git clean, %j deletes nothing and fetches it all again",
  async (args) => {
    const { team, ws, all } = await inStep({});
    ws.git("clean", "-fd");
    expect((await ws.darwin(...args)).status).toBe(0);
    expect([await pathsOf(team), ws.read(SKILL), ws.read(ERRORS)]).toEqual([
      expect.arrayContaining(all),
      SKILL_TEXT,
      FILES[ERRORS],
    ]);
  },
);

test("a whole skill or log is named and waits for a yes, and one of a skill's files needs none", async () => {
  const { team, ws, all } = await inStep();
  ws.remove(NOTES);
  expect([(await ws.darwin("backup")).stderr, await pathsOf(team)]).toEqual([expect.stringContaining(NOTES), all]);
  expect(await ws.darwin("sync")).toMatchObject({ status: 0, stdout: `Deleted for the team: ${NOTES}\n` });
  for (const [removed, named] of [
    [`skills/${SCOUT}`, SKILL],
    [ERRORS, ERRORS],
  ]) {
    const before = await pathsOf(team);
    ws.remove(removed);
    expect(await ws.darwin("sync")).toMatchObject({ status: 1, stdout: expect.stringContaining(named) });
    expect(await pathsOf(team)).toEqual(before);
    expect((await ws.json("sync", "--restore")).pulled).toContain(named);
    ws.remove(removed);
    expect((await ws.json("sync", "--yes")).deleted).toContain(named);
  }
  expect(await pathsOf(team)).toEqual(["darwin.yaml"]);
});

test("one of a skill's files that is emptied is kept for the team until a sync is asked for", async () => {
  const { team, ws } = await inStep();
  ws.write(NOTES, "");
  expect([(await ws.darwin("backup")).stderr, await team.file(NOTES)]).toEqual([
    expect.stringContaining(NOTES),
    FILES[NOTES],
  ]);
  expect([(await ws.darwin("sync")).status, await team.file(NOTES)]).toEqual([0, ""]);
});

test("the folder that pushes a log hears of the lines that can't be read", async () => {
  const { ws } = await inStep();
  ws.write(ERRORS, Buffer.concat([Buffer.from(FILES[ERRORS]), Buffer.from(logged("Slip 3."), "utf16le")]));
  expect((await ws.darwin("sync")).stderr).toContain("is UTF-16, and was not read");
});

test("a terminal is asked, about an emptied file too, and a no fetches it again", async () => {
  const { team, ws } = await inStep();
  for (const path of [SKILL, ERRORS]) ws.write(path, "");
  expect(await syncAnswering(ws, "n")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(`  ${ERRORS}\n  ${SKILL}\n`),
  });
  expect([ws.read(SKILL), ws.read(ERRORS)]).toEqual([SKILL_TEXT, FILES[ERRORS]]);
  ws.remove(ERRORS);
  await syncAnswering(ws, "y");
  expect(await pathsOf(team)).not.toContain(ERRORS);
});

test("a log that an agent starts again after git clean is added to the team's", async () => {
  const { team, ws } = await inStep({});
  ws.git("clean", "-fd");
  ws.write(ERRORS, logged("Slip 3."));
  await ws.darwin("run", "--due");
  expect([(await team.file(ERRORS)).match(/Slip \d/g), ws.has(SKILL)]).toEqual([["Slip 1", "Slip 2", "Slip 3"], true]);
});

test("a log that was started again and then committed is added to the team's, from a fresh clone too", async () => {
  const { team, ws, clone } = await inStep();
  for (const text of [logged("Slip 3."), logged("Slip 3.") + logged("Slip 4.")]) {
    ws.write(ERRORS, text);
    commit(ws);
  }
  await clone().darwin("run", "--due");
  expect((await team.file(ERRORS)).match(/Slip \d/g)).toHaveLength(4);
});

test("a skill that is moved waits for a sync that is asked for, and is then not doubled", async () => {
  const { team, ws, all } = await inStep();
  renameSync(ws.path(`skills/${SCOUT}`), ws.path("skills/scout"));
  await ws.darwin("run", "--due");
  expect(await pathsOf(team)).toEqual(all);
  await ws.darwin("sync");
  expect((await team.get("/skills")).items).toMatchObject([{ skill: "scout" }]);
});

const relink = (target) => (ws) => {
  ws.remove("skills");
  symlinkSync(target, ws.path("skills"));
};
test.each([
  ["outside a sparse checkout", (ws) => ws.git("sparse-checkout", "set", "src")],
  ["in a folder that can't be read", relink("skills")],
  ["on a disk that isn't there", relink("/no/such/disk")],
])("a file %s is not deleted, even with a yes", async (_, hide) => {
  const { team, ws, all } = await inStep();
  hide(ws);
  expect(await ws.json("sync", "--yes")).toMatchObject({ deleted: [], pulled: [], problems: [] });
  expect(await pathsOf(team)).toEqual(all);
});

test("sync --commit from a sparse checkout deletes nothing, and a commit that deletes does", async () => {
  const { team, ws, all } = await inStep();
  await ws.darwin("sync", "--commit");
  ws.git("sparse-checkout", "set", "src");
  commit(ws);
  expect([(await ws.json("sync", "--commit")).commits, await pathsOf(team)]).toEqual([[], all]);
  ws.git("sparse-checkout", "disable");
  ws.remove(NOTES);
  commit(ws);
  expect((await ws.json("sync", "--commit")).deleted).toEqual([NOTES]);
});

test("a commit that overrules the team on one line keeps the team's other lines", async () => {
  const { team, ws } = await inStep();
  await ws.darwin("sync", "--commit");
  await team.push({
    [SKILL]: V2.replace("short", "brief"),
    [ERRORS]: FILES[ERRORS].replace("Slip 1", "Slip one") + logged("Slip 3."),
  });
  ws.write(SKILL, SKILL_TEXT.replace("short", "tight"));
  ws.edit(ERRORS, (text) => text.replace("Slip 1", "Slip uno"));
  commit(ws);
  expect((await ws.json("sync", "--commit")).overruled.sort()).toEqual([ERRORS, SKILL]);
  expect([await team.file(SKILL), (await team.file(ERRORS)).match(/Slip \w+/g)]).toEqual([
    V2.replace("short", "tight"),
    ["Slip uno", "Slip one", "Slip 2", "Slip 3"],
  ]);
});

test("what git restores takes none of the team's lines out, and the same by hand is an edit", async () => {
  const { team, ws } = await inStep();
  await team.push({ [SKILL]: V2, [ERRORS]: FILES[ERRORS] + logged("Slip 3.") });
  await ws.darwin("sync");
  ws.git("checkout", "--", ".");
  ws.edit(ERRORS, (text) => text + logged("Slip 4."));
  await ws.darwin("sync");
  expect([ws.read(SKILL), (await team.file(ERRORS)).match(/Slip \d/g).length]).toEqual([V2, 4]);
  ws.write(SKILL, SKILL_TEXT);
  await ws.darwin("sync");
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);
});

test("git clean doesn't settle a conflict", async () => {
  const { team, ws } = await inStep();
  await team.push({ [SKILL]: V2 });
  ws.edit(SKILL, (text) => text.replace("# Scout", "# Seeker"));
  await ws.darwin("sync");
  ws.git("clean", "-fd");
  expect([(await ws.json("sync")).conflicts, await team.file(SKILL)]).toEqual([[SKILL], V2]);
});

test("what git ignores is not sent, by any of its rules, but for a skill, its checks and cases, and a log", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const secrets = [
    TOKEN,
    "reports/private.md",
    `skills/${SCOUT}/data/a.csv`,
    `skills/${SCOUT}/mine.txt`,
    `skills/${SCOUT}/x.bak`,
    `skills/${SCOUT}/lib/local.txt`,
    `skills/${SCOUT}/lib/token.json`,
    `outputs/${SCOUT}/private.md`,
    ".agents/diary.md",
    "CLAUDE.md",
    "api/AGENTS.md",
    "private/linked.md",
  ];
  const ws = team.folder({
    ...FILES,
    ...Object.fromEntries(secrets.map((path) => [path, `Classified ${path}`])),
    ".gitignore": "token.json\nprivate*\ndiary.md\nCLAUDE.md\napi/\nshared/\nSKILL.md\nchecklist.json\nevals/\n",
    [`skills/${SCOUT}/.gitignore`]: "data/\n",
    [`skills/${SCOUT}/lib/.gitignore`]: "local.txt\n",
    [`outputs/${SCOUT}/monday.md`]: "A brief.",
    everywhere: "*.bak\n",
  });
  symlinkSync("../../private/linked.md", ws.path(`skills/${SCOUT}/linked.md`));
  ws.git("init");
  git(ws.path(`skills/${SCOUT}/lib`), "init");
  ws.write(".git/info/exclude", "mine.txt\n");
  ws.git("config", "core.excludesFile", ws.path("everywhere"));
  expect(await ws.json("sync")).toMatchObject({
    outputs: 1,
    ignored: expect.arrayContaining([TOKEN, "reports/private.md"]),
  });
  expect(await pathsOf(team)).toEqual(expect.arrayContaining([SKILL, CHECKLIST, EVALS, ERRORS, NOTES]));
  await ws.darwin("run");
  expect([server.stored().match(/Classified \S+/g), secrets.every(ws.has)]).toEqual([null, true]);
});

test("a .gitignore counts outside git, for research's documents, and after git has taken it away", async () => {
  const { server, team, ws } = await inStep();
  const files = { ".gitignore": "token.json\nplans.md\n", [TOKEN]: "Classified", "docs/plans.md": "Classified" };
  const plain = team.folder({ ...files, "docs/open.md": "Open." });
  expect((await plain.json("sync")).ignored).toEqual([TOKEN]);
  for (const [path, text] of Object.entries(files)) ws.write(path, text);
  ws.write("docs/open.md", "Open.");
  for (const each of [ws, plain])
    expect((await each.darwin("research", "What is planned?", "--sources", "docs")).stderr).toContain("plans.md");
  ws.git("clean", "-fd");
  await ws.darwin("run", "--due");
  expect([ws.has(".gitignore"), ws.has(TOKEN), server.stored().includes("Classified")]).toEqual([false, true, false]);
});

test("a file that git ignores since it was sent is named, sent no more, and never deleted here", async () => {
  const { team, ws } = await inStep();
  ws.write(TOKEN, "first");
  await ws.darwin("sync");
  const other = team.folder({ ".gitignore": "skills/\n" });
  expect((await other.json("sync")).skipped).toEqual([]);
  ws.write(".gitignore", "token.json\n");
  expect((await ws.json("sync")).skipped).toEqual([{ path: TOKEN, reason: expect.stringContaining("darwin forget") }]);
  await team.call("POST", "/workspace", { files: [{ path: TOKEN, hash: null, from: sha256("first") }] });
  for (const each of [ws, other]) await each.darwin("sync");
  expect([ws.read(TOKEN), other.has(TOKEN), other.has(NOTES), await team.file(TOKEN)]).toEqual([
    "first",
    false,
    true,
    undefined,
  ]);
});

const ODD = {
  "a NUL": Buffer.from(logged("Odd \0 one.")),
  "UTF-16": Buffer.from(logged("Odd one.").replaceAll("\n", "\r\n"), "utf16le"),
  "UTF-16 with its mark": Buffer.from(`\ufeff${logged("Odd one.")}`, "utf16le"),
  "a byte that isn't UTF-8": Buffer.from(logged("Odd caf\xe9."), "latin1"),
};
test.each(Object.keys(ODD))(
  "both sides' entries are kept, whichever holds %s and whichever syncs first",
  async (name) => {
    const team = await (await hostedService()).addTeam();
    await team.push(FILES);
    const folders = [team.folder(), team.folder({}, await team.keyFor("agent")), team.folder()];
    const added = [
      Buffer.from(logged("Plain é.")),
      Buffer.concat([Buffer.from(logged("Mine.")), ODD[name]]),
      Buffer.from(logged("Last.")),
    ];
    for (const ws of folders) await ws.darwin("sync");
    for (const [index, ws] of folders.entries()) ws.write(ERRORS, Buffer.concat([ws.bytes(ERRORS), added[index]]));
    for (const ws of [...folders, ...folders])
      expect(await ws.json("sync")).toMatchObject({ conflicts: [], skipped: [] });
    for (const ws of folders)
      for (const bytes of added)
        expect(ws.bytes(ERRORS).toString("latin1")).toContain(bytes.toString("latin1").trimEnd());
  },
);

test("on a laptop too, an entry with a NUL that is typed while Darwin writes the log costs neither side", async () => {
  const ws = workspace(FILES);
  const sync = WorkingCopy.prototype.sync;
  let syncs = 0;
  const spy = vi.spyOn(WorkingCopy.prototype, "sync").mockImplementation(function () {
    if (++syncs === 2) ws.edit(ERRORS, (text) => text + logged("Mine.") + logged("Odd \0 one."));
    return sync.call(this);
  });
  onTestFinished(() => spy.mockRestore());
  await ws.correct("Told.");
  for (const words of ["Mine.", "Odd \0 one.", "Told."]) expect(ws.read(ERRORS)).toContain(words);
});

test("two logs with no version in common keep each other's sections whole, and two wordings of a rule are a conflict", async () => {
  const team = await (await hostedService()).addTeam();
  const section = (title) => `## ${title}\n- Priority: high\n`;
  const [first, second] = ["Dates", "Sums"].map((title) => team.folder({ "LEARNINGS.md": section(title) }));
  for (const ws of [first, second]) await ws.darwin("sync");
  expect(second.read("LEARNINGS.md")).toBe(section("Dates") + section("Sums"));
  await first.correct("Curt.", "Be kind.", "AGENTS.md");
  await first.darwin("consolidate");
  const third = team.folder({ "LEARNINGS.md": first.read("LEARNINGS.md").replace("Be kind.", "Be gentle.") });
  expect([(await third.json("sync")).conflicts, third.read("LEARNINGS.md")]).toEqual([
    ["LEARNINGS.md"],
    expect.stringContaining("Be gentle."),
  ]);
});

async function reverted() {
  const set = await inStep();
  const { ws } = set;
  ws.write(SKILL, V2);
  ws.write(`skills/${SCOUT}/more.md`, "More.\n");
  commit(ws);
  await ws.darwin("sync");
  ws.git("revert", "--no-edit", "HEAD");
  return set;
}

test("a git revert stands from a fresh clone, and is not made twice", async () => {
  const { team, clone, all } = await reverted();
  const [fresh, stale] = [clone(), clone()];
  await fresh.darwin("sync");
  expect([await team.file(SKILL), await pathsOf(team), fresh.git("status", "--short")]).toEqual([SKILL_TEXT, all, ""]);
  await team.push({ [SKILL]: V2, [`skills/${SCOUT}/more.md`]: "More.\n" });
  expect([(await stale.json("sync")).pushed, stale.read(SKILL)]).toEqual([[], V2]);
});

test("a shallow clone doesn't write over a git revert, and pushes it once it has the history", async () => {
  const { team, ws } = await reverted();
  const shallow = team.folder();
  git(ws.root, "clone", "--depth=1", `file://${ws.root}`, shallow.root);
  expect((await shallow.json("sync")).skipped).toMatchObject([
    { path: SKILL, reason: expect.stringContaining("shallow") },
  ]);
  expect(shallow.read(SKILL)).toBe(SKILL_TEXT);
  shallow.git("fetch", "--unshallow");
  await shallow.darwin("sync");
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);
});

test("a git revert outlasts a pull and an agent's key, and keeps what the team has added since", async () => {
  const { team, clone } = await reverted();
  await team.push({ [SKILL]: `${V2}- Sign it.\n` });
  const [fresh, agent] = [clone(), clone(await team.keyFor("agent"))];
  await agent.darwin("sync");
  await fresh.darwin("correct", "--error", "Curt.");
  expect([agent.read(SKILL), fresh.read(SKILL)]).toEqual([SKILL_TEXT, SKILL_TEXT]);
  await fresh.darwin("sync");
  expect(await team.file(SKILL)).toBe(`${SKILL_TEXT}- Sign it.\n`);
});

test("a first sync --commit keeps a git revert too", async () => {
  const { team, ws } = await reverted();
  ws.remove(".darwin");
  await ws.darwin("sync", "--commit");
  expect([await team.file(SKILL), ws.read(SKILL)]).toEqual([SKILL_TEXT, SKILL_TEXT]);
});

test("uploads stop at the team's limit, an agent's apart from an approver's, and so do its files", async () => {
  const team = await (await hostedService()).addTeam();
  const agent = team.as(await team.keyFor("agent"));
  const upload = (call, body) => call("PUT", `/files/${sha256(body)}`, body);
  const parts = Array.from({ length: 26 }, (_, n) => Buffer.alloc(4_000_000, n + 1));
  const answers = [];
  for (const part of parts) answers.push(await upload(agent, part));
  expect(answers.map(({ status }) => status)).toEqual([...Array(25).fill(200), 413]);
  expect(answers[25].body.detail).toContain("at most 100 MB");
  expect((await agent("POST", "/workspace", { files: [{ path: ".agents/a.md", text: "More." }] })).status).toBe(413);
  expect((await upload(team.call, parts[25])).status).toBe(200);
  const files = parts.map((part, n) => ({ path: `skills/a/${n}.bin`, hash: sha256(part) }));
  expect((await team.call("POST", "/workspace", { files })).body).toMatchObject({
    status: 413,
    detail: expect.stringContaining("100 MB"),
  });
  expect((await team.call("POST", "/workspace", { files: files.slice(1) })).status).toBe(200);
  expect((await team.call("POST", "/workspace", { files: files.slice(0, 1) })).status).toBe(413);
});

test.each([
  ["skills/a/notes.md", "skills/a/Notes.md"],
  ["skills/a/caf\u00e9.md", "skills/a/cafe\u0301.md"],
  ["skills/a/one.md", "skills/A/two.md"],
])("%s and %s are not both taken", async (first, second) => {
  const team = await (await hostedService()).addTeam();
  const push = async (...files) => (await team.call("POST", "/workspace", { files })).body;
  const REFUSED = { status: 400, detail: expect.stringContaining("only in case") };
  expect(await push({ path: first, text: "1" }, { path: second, text: "2" })).toMatchObject(REFUSED);
  await team.push({ [first]: "1" });
  expect(await push({ path: second, text: "2" })).toMatchObject(REFUSED);
  const ws = team.folder({ [second]: "2", [SKILL]: SKILL_TEXT });
  expect(await ws.json("sync")).toMatchObject({ pushed: [SKILL], problems: [expect.stringContaining("only in case")] });
  await push({ path: first, hash: null, from: sha256("1") }, { path: second, text: "2" });
  expect(await pathsOf(team)).toEqual([second, SKILL].sort());
});

test("a folder pushes again what a service that was restored has lost", async () => {
  const { server, team, ws } = await inStep();
  const earlier = scratchFolder();
  cpSync(server.data, earlier, { recursive: true });
  for (const [path, text] of [
    [SKILL, V2],
    [TOKEN, "New."],
    [ERRORS, FILES[ERRORS] + logged("Slip 3.")],
  ])
    ws.write(path, text);
  await ws.darwin("sync");
  ws.env.DARWIN_URL = (await hostedService({}, { data: earlier })).url;
  expect((await ws.json("sync")).pushed).toEqual([ERRORS, SKILL, TOKEN]);
  expect([ws.read(SKILL), ws.read(ERRORS)]).toEqual([V2, await team.file(ERRORS)]);
});

test("a correction is recorded while another sync hangs", async () => {
  const { team, ws } = await inStep();
  const { status } = await exclusively(ws.path(".darwin/team"), () => ws.darwin("correct", "--error", "Curt."));
  expect([status, (await team.get("/corrections")).items.map(({ error }) => error)]).toEqual([
    0,
    expect.arrayContaining(["Curt."]),
  ]);
});

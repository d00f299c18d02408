import { linkSync, lstatSync, symlinkSync } from "node:fs";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { runCli } from "#cli/program";
import { CHECKLIST, ERRORS, entry, LEARNINGS, SCOUT, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

const OWN_WORDS = "# Shop\n\nUse pnpm.\n";
const ONE_ENTRY = entry("2026-03-01", "The price was in dollars.", "Quote prices in kroner.", null);
const TOOL_FAILURE = "## [ERR-20260302-001] build\n\n### Summary\nThe build command exited with status 1.\n\n";

const standing = ({ instructions }) => Object.fromEntries(instructions.map(({ path, protocol }) => [path, protocol]));
const timesIn = (ws, path) => ws.read(path).split("darwin boot").length - 1;

test("init reports what a workspace holds, and adds only darwin.yaml", async () => {
  const ws = workspace({
    ...skillFiles(),
    ".claude/skills/bare/SKILL.md": SKILL_TEXT,
    "AGENTS.md": OWN_WORDS,
    "SOUL.md": "Be kind.\n",
    "agents/desk/identity.md": "Desk.\n",
    ".learnings/ERRORS.md": `${ONE_ENTRY}${TOOL_FAILURE}\`\`\`\nleft open\n`,
    [LEARNINGS]: "- Be brief.\n- Be exact.\n",
  });
  const before = ws.files();
  const { stdout, stderr, status } = await ws.darwin("init");
  expect([status, ws.files()]).toEqual([0, { ...before, "darwin.yaml": expect.any(String) }]);
  expect(stdout).toMatch(/scout-research +3 checks +12 cases/);
  expect(stdout).toMatch(/\.learnings\/ERRORS\.md +1 correction, 1 tool failure, 1 warning/);
  expect(stdout).toMatch(/Suggested for AGENTS\.md[\s\S]*`\.learnings\/ERRORS\.md`[\s\S]*darwin init --protocol/);
  expect(stderr.match(/never closed/g)).toHaveLength(1);

  expect(await ws.json("init")).toMatchObject({
    created: [],
    skills: [
      { name: "bare", assertions: 0, cases: 0 },
      { name: SCOUT, assertions: 3, cases: 12 },
    ],
    logs: [
      { path: ".learnings/ERRORS.md", corrections: 1, toolFailures: 1, warnings: [{ line: 10 }] },
      { path: LEARNINGS, rules: 2 },
    ],
    logsNotRead: [],
    identity: ["SOUL.md", "agents/desk/identity.md"],
  });
  expect(ws.files()).toMatchObject(before);
});

test("a log in an unusual place comes with the setting that reads it, which keeps the log in use first", async () => {
  const ws = workspace({
    [ERRORS]: ONE_ENTRY,
    "memory/ERRORS.md": ONE_ENTRY,
    ".claude/ERRORS.md": "# Errors\n",
    "notes, old/lessons.md": ONE_ENTRY,
    ".notes/learnings.md": "- Be brief.\n",
    "docs/errors.md": "# Errors\n\nThe API answers with a status.\n",
    "node_modules/kit/ERRORS.md": ONE_ENTRY,
    "other/.git/HEAD": "",
    "other/ERRORS.md": ONE_ENTRY,
    "linked/LEARNINGS.md": "- Be exact.\n",
  });
  symlinkSync("linked/LEARNINGS.md", ws.path("LEARNINGS.md"));
  const { suggestedSettings } = await ws.json("init");
  expect(suggestedSettings).toEqual([
    `errorLogs: [${ERRORS}, .claude/ERRORS.md, memory/ERRORS.md, "notes, old/lessons.md"]`,
    "learnings: [LEARNINGS.md, .notes/learnings.md]",
  ]);
  ws.write("darwin.yaml", suggestedSettings.join("\n"));
  expect(await ws.json("init")).toMatchObject({ logs: { length: 6 }, logsNotRead: [], problems: [] });
});

test("broken files are named, and broken settings keep the rules from naming a guessed log", async () => {
  const ws = workspace({ ...skillFiles(), [CHECKLIST]: "{", "darwin.yaml": "errorLogs: 7\n", "AGENTS.md": OWN_WORDS });
  expect(await ws.json("init")).toMatchObject({
    skills: [{ assertions: null, cases: 12 }],
    problems: [expect.stringContaining("darwin.yaml:1"), expect.stringContaining(CHECKLIST)],
  });
  expect([(await ws.darwin("init", "--protocol")).status, ws.read("AGENTS.md")]).toEqual([2, OWN_WORDS]);
});

test.each([
  [{ "SOUL.md": "" }, [], "AGENTS.md"],
  [{ ".claude/settings.json": "{}" }, ["claude-code"], "CLAUDE.md"],
  [{ "SOUL.md": "", "USER.md": "" }, ["openclaw"], "AGENTS.md"],
  [{ "HEARTBEAT.md": "", ".claude/settings.json": "{}" }, ["claude-code", "openclaw"], "AGENTS.md"],
])("%j points to connect %j, and the rules go into a new %s", async (files, agents, path) => {
  const ws = workspace(files);
  const result = await ws.json("init", "--protocol");
  expect(result.agents.map(({ command }) => command)).toEqual(agents.map((agent) => `darwin connect ${agent}`));
  expect([result.created, timesIn(ws, path)]).toEqual([["darwin.yaml", path], 1]);
});

test.each([
  ["UTF-8", Buffer.from(OWN_WORDS), "utf8", "\n"],
  ["CRLF with a BOM and no last newline", Buffer.from("\ufeff# Shop\r\n\r\nUse pnpm."), "utf8", "\r\n"],
  ["UTF-16", Buffer.from("\ufeff# Shop\r\n", "utf16le"), "utf16le", "\r\n"],
  ["Windows-1252", Buffer.from("# Caf\xe9 \x93Shop\x94\n", "latin1"), "utf8", "\n"],
  ["a file that ends in an open fence", Buffer.from("# Shop\n\n```sh\npnpm test\n"), "utf8", "\n"],
  ["a file that ends in its safety rules", Buffer.from("# Shop\n\n# Safety\n\n- Be careful.\n"), "utf8", "\n"],
])("--protocol appends once to %s, and adds no correction or safety rule", async (_, original, encoding, ending) => {
  const ws = workspace({ "AGENTS.md": original, "darwin.yaml": "errorLogs: notes/fejl-é.md\n" });
  const safetyRules = async () => (await ws.json("inspect", "AGENTS.md", "--kind", "skill")).entries[0].safetyRules;
  const before = await safetyRules();
  expect(standing(await ws.json("init", "--protocol"))).toEqual({ "AGENTS.md": "added" });
  const bytes = ws.bytes("AGENTS.md");
  expect(bytes.subarray(0, original.length)).toEqual(original);
  const added = bytes.subarray(original.length).toString(encoding);
  expect(added).toMatch(/1\. .*`notes\/fejl-é\.md`[\s\S]*2\. [\s\S]*Fix\/Rule:[\s\S]*3\. .*`darwin boot/);
  expect(new Set(added.match(/\r?\n/g))).toEqual(new Set([ending]));
  expect([await safetyRules(), (await ws.json("consolidate")).rules]).toEqual([before, []]);

  expect(standing(await ws.json("init", "--protocol"))).toEqual({ "AGENTS.md": "present" });
  expect(ws.bytes("AGENTS.md")).toEqual(bytes);
});

test("an entry in the offered shape is read in full, and the bare shape is not read at all", async () => {
  const ws = workspace(skillFiles());
  const { lines } = (await ws.json("init")).instructions[0];
  const [, shape] = /```markdown\n([\s\S]*)```/.exec(lines.map((line) => line.trim()).join("\n"));
  ws.write(
    ERRORS,
    `${shape}\n${shape.replace("YYYY-MM-DD", "2026-03-30").replace("YOUR-NAME", "APRIL").replace("the-skill", SCOUT)}`,
  );
  expect((await ws.json("inspect", ERRORS)).entries).toMatchObject([
    { date: "2026-03-30", title: "A short title", agent: "APRIL", skill: SCOUT, error: "What happened, in brief." },
  ]);
});

test.each([
  ["- If I correct you, note it in tasks/lessons.md.\n- Skim those lessons when a session starts.\n", []],
  ["Before any work, read:\n\n- `ERRORS.md`\n\n| When | Do |\n|---|---|\n| I correct you | Log to ERRORS.md |\n", []],
  ["Call get_boot_text first, and log_correction when I put you right.\n", []],
  ["- 被纠正时，写入 `.learnings/ERRORS.md`。\n- 开始任务时，先读取 `.learnings/ERRORS.md`。\n", []],
  ["## Every session\n\n- Read shared/ERRORS.md.\n- Add tests for each mistake.\n", ["Write", "Give"]],
  ["Corrections go in shared/ERRORS.md.\n", ["Start"]],
  ["Status codes are in docs/errors.md.\n\nRead the README before you add a correction.\n", ["Write", "Give", "Start"]],
])("instructions that say %j are offered %j", async (text, offered) => {
  const [{ lines = [] }] = (await workspace({ "CLAUDE.md": text }).json("init")).instructions;
  expect(lines.flatMap((line) => /^\d\. \*\*(\w+)/.exec(line)?.[1] ?? [])).toEqual(offered);
});

test("the example's own rules are known, and nothing is offered", async () => {
  expect(standing(await workspace().json("init", "--example"))).toEqual({ "AGENTS.md": "present" });
});

test.each([
  ["imports AGENTS.md", "CLAUDE.md", "See @AGENTS.md.\n", "inherited"],
  ["imports it from .claude", ".claude/CLAUDE.md", "@../AGENTS.md\n", "inherited"],
  ["is git's stand-in for a link", "CLAUDE.md", "AGENTS.md", "inherited"],
  ["only quotes an import", "CLAUDE.md", "Write `see @AGENTS.md` or\n\n```\n@AGENTS.md\n```\n", "added"],
  ["imports rules of its own", "CLAUDE.md", "@docs/memory.md\n", "present"],
])("where CLAUDE.md %s, each reader gets the rules once", async (_, path, text, protocol) => {
  const memory = "Use `darwin boot` and `darwin correct`.\n@../CLAUDE.md\n";
  const ws = workspace({ "AGENTS.md": OWN_WORDS, [path]: text, "docs/memory.md": memory });
  expect(standing(await ws.json("init", "--protocol"))).toEqual({ "AGENTS.md": "added", [path]: protocol });
  expect([timesIn(ws, "AGENTS.md"), timesIn(ws, path)]).toEqual([1, protocol === "added" ? 1 : 0]);
});

test.each([
  ["AGENTS.md", "CLAUDE.md", symlinkSync],
  ["CLAUDE.md", "AGENTS.md", symlinkSync],
  ["AGENTS.md", "CLAUDE.md", linkSync],
])("%s, linked as %s, gets the rules once and stays linked", async (real, link, makeLink) => {
  const ws = workspace({ [real]: OWN_WORDS });
  makeLink(ws.path(real), ws.path(link));
  await ws.darwin("init", "--protocol");
  expect([timesIn(ws, real), timesIn(ws, link)]).toEqual([1, 1]);
  expect(lstatSync(ws.path(link)).isSymbolicLink()).toBe(makeLink === symlinkSync);
});

test.each(["SOUL.md", "missing.md", "picture.md", `skills/${SCOUT}/SKILL.md`, "outside"])(
  "nothing is written through a link to %s",
  async (target) => {
    const outside = workspace({ "AGENTS.md": OWN_WORDS });
    const ws = workspace({ ...skillFiles(), "SOUL.md": "Be kind.\n", "picture.md": "\0\0\0", "darwin.yaml": "" });
    const before = ws.files();
    symlinkSync(target === "outside" ? outside.path("AGENTS.md") : target, ws.path("AGENTS.md"));
    expect(await ws.darwin("init", "--protocol")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("AGENTS.md  is left alone"),
    });
    expect([ws.files(/^\.darwin\/|^AGENTS/), outside.read("AGENTS.md")]).toEqual([before, OWN_WORDS]);
  },
);

test.each([
  [[], ["y\n", "\n"], [1, 0]],
  [["--no-protocol"], [], [0, 0]],
])("at a terminal, init %j shows the rules and takes the answers %j", async (flags, answers, times) => {
  const ws = workspace({ "AGENTS.md": OWN_WORDS, "CLAUDE.md": OWN_WORDS });
  const stdin = Object.assign(new PassThrough(), { isTTY: true });
  const [shown, left] = [[], [...answers]];
  const write = (text) =>
    shown.push(text) && text.startsWith("Add them") && setImmediate(() => stdin.write(left.shift()));
  const screen = { isTTY: true, write };
  const io = { env: ws.env, cwd: ws.root, stdin, stdout: screen, stderr: screen, signal: new AbortController().signal };
  expect(await runCli(["init", ...flags], io)).toBe(0);
  expect(stdin.readableFlowing).toBeFalsy();
  expect(shown.join("").match(/darwin boot/g)).toHaveLength(1);
  expect([left, [timesIn(ws, "AGENTS.md"), timesIn(ws, "CLAUDE.md")]]).toEqual([[], times]);
});

test("the example is dated to the week before it is made", async () => {
  const ws = workspace().at("2027-01-10T12:00:00Z");
  await ws.darwin("init", "--example");
  expect(ws.has("outputs/cron-health/2027-01-04-invoice-sync.md")).toBe(true);
  expect((await ws.json("inspect", "shared/ERRORS.md")).entries.at(-1).date).toBe("2027-01-06");
});

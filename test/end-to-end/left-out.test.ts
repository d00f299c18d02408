import { chmodSync, renameSync, symlinkSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import {
  CHECKLIST,
  ERRORS,
  entry,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const skillsOf = async (ws) => (await ws.json("status")).skills.map(({ skill }) => skill);
const rulesOf = async (ws) => (await ws.json("consolidate")).rules.map(({ text }) => text);

/** Root reads any file, but nobody reads a link to itself. Gives the way to undo it. */
function makeUnreadable(ws, path) {
  renameSync(ws.path(path), ws.path("kept"));
  symlinkSync(ws.path(path), ws.path(path));
  return () => {
    renameSync(ws.path(path), ws.path("loop"));
    renameSync(ws.path("kept"), ws.path(path));
  };
}

function makeHuge(ws, path) {
  const { length } = ws.bytes(path);
  truncateSync(ws.path(path), 98_000_000);
  return () => truncateSync(ws.path(path), length);
}

test.each(["skills", `skills/${SCOUT}`, SKILL])("%s can't be read, and is not taken for deleted", async (path) => {
  const { ws, trial } = await promotedScout();
  const { files } = await ws.json("backup");
  const mend = makeUnreadable(ws, path);
  expect((await ws.darwin("status")).stderr).toContain(`${path} can't be read (ELOOP`);
  expect([await skillsOf(ws), (await ws.json("backup")).files]).toEqual([[SCOUT], files]);
  mend();
  await ws.darwin("revert", trial.id);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test.each([
  ["is over 50 MB", makeHuge],
  ["can't be read", makeUnreadable],
])("a log that %s is refused, and keeps its entries and the corrections made meanwhile", async (reason, spoil) => {
  const log = entry("2026-03-29", "No source.", RULE, null);
  const ws = workspace({ [ERRORS]: log });
  await ws.darwin("status");
  const mend = spoil(ws, ERRORS);
  expect(await ws.darwin("status")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${ERRORS} ${reason}`),
  });
  const { stderr } = await ws.darwin("correct", "--error", "Too long.", "--fix", "Keep replies short.");
  expect(stderr).toContain(`${ERRORS} was not written: it ${reason}`);
  mend();
  expect((await rulesOf(ws)).sort()).toEqual([RULE, "Keep replies short."]);
  expect(ws.read(ERRORS)).toMatch(/No source\.[\s\S]*Too long\./);
});

test("a huge file is not read, whether it is a skill's or is named in a command", async () => {
  const ws = workspace({ ...skillFiles(), "big-errors.md": "" });
  const { files } = await ws.json("backup");
  for (const path of [CHECKLIST, "big-errors.md"]) truncateSync(ws.path(path), 98_000_000);
  expect((await ws.darwin("status")).stderr).toContain(`${CHECKLIST} is over 5 MB`);
  expect((await ws.json("backup")).files).toBe(files);
  expect(await ws.darwin("inspect", "big-errors.md")).toMatchObject({
    status: 2,
    stderr: "big-errors.md is over the limit of 50 MB.\n",
  });
});

test("paths that differ only in letter case are refused, and the one that was known is kept", async () => {
  const twin = SKILL.replace(SCOUT, "Scout-Research");
  const ws = workspace(skillFiles());
  await ws.darwin("status");
  ws.write(twin, "# Another\n");
  expect((await ws.darwin("status")).stderr).toContain(`${twin} differs from ${SKILL} only in letter case`);
  expect(await skillsOf(ws)).toEqual([SCOUT]);
  await ws.darwin("restore", (await ws.json("backup")).id);
  expect([ws.read(twin), ws.read(SKILL)]).toEqual(["# Another\n", SKILL_TEXT]);
});

test.each([
  ["a folder", "../../src", "code"],
  ["a file", "../../src/a.ts", "a.ts"],
  ["a file, under a checklist's name", "../../src/a.ts", "checklist.json"],
])("a restore doesn't follow a link to %s out of the skill", async (_, target, name) => {
  const ws = workspace({ "skills/x/SKILL.md": SKILL_TEXT, "src/a.ts": "{}", "src/gone.ts": "old" });
  const earlier = await ws.json("backup");
  symlinkSync(target, ws.path(`skills/x/${name}`));
  const later = await ws.json("backup");
  ws.write("src/a.ts", "[]");
  ws.write("src/new.ts", "new");
  ws.remove("src/gone.ts");
  const source = ws.files(/^(?!src)/);
  for (const { id } of [later, earlier]) {
    ws.write("skills/x/SKILL.md", "# Spoilt\n");
    const { status, stderr } = await ws.darwin("restore", id);
    expect([status, stderr]).toEqual([0, expect.stringContaining("is behind a link that leaves its skill's folder")]);
    expect([ws.files(/^(?!src)/), ws.read("skills/x/SKILL.md")]).toEqual([source, SKILL_TEXT]);
  }
  expect(await ws.darwin("status")).toMatchObject({ status: 0, stderr: "" });
});

test("a skill that is itself a link is restored where it really is", async () => {
  const ws = workspace({ "lib/x/SKILL.md": SKILL_TEXT, "lib/x/notes.md": "old", "skills/README.md": "" });
  symlinkSync("../lib/x", ws.path("skills/x"));
  const { id } = await ws.json("backup");
  ws.write("lib/x/notes.md", "new");
  expect(await ws.json("restore", id)).toMatchObject({ restored: ["skills/x/notes.md"], leftAlone: [] });
  expect(ws.read("lib/x/notes.md")).toBe("old");
});

test.each([
  ["skills/cli", "../packages/cli"],
  ["skills/tools", "../packages"],
])("a restore, and its undo, delete nothing from a folder that was linked in as %s", async (link, target) => {
  const source = { "packages/cli/SKILL.md": SKILL_TEXT, "packages/cli/Dockerfile": "", "packages/cli/src/a.ts": "{}" };
  const ws = workspace({ ...source, "skills/README.md": "" });
  const { id } = await ws.json("backup");
  symlinkSync(target, ws.path(link));
  const { removed, leftAlone, undo } = await ws.json("restore", id);
  expect([removed, leftAlone.length]).toEqual([[], 3]);
  await ws.darwin("restore", undo);
  expect(Object.keys(source).map((path) => ws.read(path))).toEqual(Object.values(source));
  expect(await ws.darwin("status")).toMatchObject({ status: 0, stderr: "" });
});

test("a restore removes a new skill from a skills folder that is itself a link", async () => {
  const ws = workspace({ "tools/kit/a/SKILL.md": SKILL_TEXT });
  symlinkSync("tools/kit", ws.path("skills"));
  const { id } = await ws.json("backup");
  ws.write("tools/kit/b/SKILL.md", "# New\n");
  expect(await ws.json("restore", id)).toMatchObject({ removed: ["skills/b/SKILL.md"], leftAlone: [] });
});

test("a read-only log is not written, and gets the entry once it may be", async () => {
  const ws = workspace({ [ERRORS]: "# Errors\n" });
  chmodSync(ws.path(ERRORS), 0o444);
  const { stderr } = await ws.darwin("correct", "--error", "Too long.", "--fix", "Keep replies short.");
  expect([stderr, ws.read(ERRORS)]).toEqual([expect.stringContaining("it is read-only"), "# Errors\n"]);
  chmodSync(ws.path(ERRORS), 0o644);
  await ws.darwin("status");
  expect(ws.read(ERRORS)).toContain("Too long.");
});

import { statSync, truncateSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeFailure } from "#local/files/files";
import { correctedScout, ERRORS, entry, RULE, SKILL, SKILL_TEXT, workspace } from "../support/workspace.js";

const disk = vi.hoisted(() => ({ fullFor: /$^/ }));

/** A write to a file that matches gets half way, and then finds the disk full. */
vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  const open = async (path, ...rest) => {
    const file = await fs.open(path, ...rest);
    const writeHalf = async (content) => {
      await file.write(Buffer.from(content).subarray(0, content.length / 2));
      throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
    };
    return disk.fullFor.test(path) ? Object.assign(file, { appendFile: writeHalf, writeFile: writeHalf }) : file;
  };
  return { ...fs, open };
});

function fillDisk(fullFor) {
  disk.fullFor = fullFor;
  const free = () => Object.assign(disk, { fullFor: /$^/ });
  onTestFinished(free);
  return free;
}

const FIX = "Quote prices in dollars only when the customer is in the United States.";

test.each([
  ["an append", { [ERRORS]: entry("2026-03-29", "No source.", RULE, null) }, /ERRORS/],
  ["a new log", {}, /ERRORS/],
  ["a write to the store", { [ERRORS]: "# Errors\n" }, /blobs/],
])("a full disk during %s is named, and leaves the files as they were", async (_, files, fullFor) => {
  const ws = workspace(files);
  await ws.darwin("consolidate");
  const before = ws.files(/^\.darwin|LEARNINGS/);
  const free = fillDisk(fullFor);
  const correct = () => ws.darwin("correct", "--error", "Wrong currency.", "--fix", FIX);
  const { status, stderr } = await correct();
  expect([status, stderr]).toEqual([1, expect.stringContaining("no space left on the disk")]);
  expect(stderr).not.toContain("aside");
  expect(ws.files(/^\.darwin|LEARNINGS/)).toEqual(before);
  free();
  await correct();
  expect(ws.read(ERRORS).split(FIX)).toHaveLength(2);
  expect((await ws.json("consolidate")).rules.map(({ text }) => text).filter((text) => text !== RULE)).toEqual([FIX]);
});

test("a full disk during a promotion leaves the skill whole, and the edit is written later", async () => {
  const { ws } = await correctedScout();
  const free = fillDisk(/SKILL\.md/);
  const { status, stderr } = await ws.darwin("run");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/SKILL.md was not written: .*no space left/)]);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  expect(Object.keys(ws.files()).filter((path) => path.endsWith("tmp"))).toEqual([]);
  free();
  await ws.darwin("status");
  expect(ws.read(SKILL)).toContain(RULE);
});

test.each(["SQLITE_FULL", "SQLITE_IOERR_SHMOPEN"])("%s on opening the store is no sign of damage", (code) => {
  const cause = Object.assign(new Error("disk I/O error"), { code });
  expect(describeFailure(new Error("Move it aside", { cause }))).toMatch(/^There is no space left/);
});

const RECORDS = ".darwin/records.db";

test.each([
  ["empty", (ws) => ws.write(RECORDS, "")],
  ["missing", (ws) => ws.remove(RECORDS)],
  ["cut short", (ws) => truncateSync(ws.path(RECORDS), 1)],
  ["cut short", (ws) => truncateSync(ws.path(RECORDS), statSync(ws.path(RECORDS)).size - 100)],
])("a records.db that is %s stops every command, and nothing is touched", async (state, spoil) => {
  const ws = workspace();
  await ws.darwin("correct", "--error", "Wrong currency.", "--fix", FIX);
  spoil(ws);
  const before = ws.files(null);
  const message = expect.stringContaining(`records.db can't be opened: it is ${state}`);
  expect(await ws.darwin("run")).toMatchObject({ status: 1, stderr: message });
  expect(await ws.darwin("doctor", "--json")).toMatchObject({ status: 1, stdout: message });
  expect(ws.files(null)).toEqual(before);
  ws.remove(".darwin");
  expect((await ws.json("consolidate")).rules).toMatchObject([{ text: FIX }]);
});
